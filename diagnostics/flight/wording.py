"""Small pieces of a finding's sentence."""


def duration(seconds: float) -> str:
    whole = round(seconds)
    if whole < 120:
        return f"{max(whole, 1)} s"
    hours, minutes = divmod(round(seconds / 60), 60)
    return f"{hours} h {minutes} min" if hours else f"{minutes} min"


def times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count:,} times")
