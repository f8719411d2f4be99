"""Lengths of time and counts, as findings, pages and reports word them."""


def duration(seconds: float) -> str:
    whole = round(seconds)
    if whole < 120:
        return f"{max(whole, int(seconds > 0))} s"
    if whole < 600 and whole % 60:
        return f"{whole // 60} min {whole % 60} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours:,} h {minutes:02} min" if hours else f"{minutes} min"


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
