"""Goes through the features twice, each time on a new installation, and prints both side by side.

A time in ms is that of the slowest of some pages or API calls. Memory is the peak of a command, or
of the web and worker processes together, with all that earlier rows made them load.

Name some of `features.TOPICS` to run only those.
"""

import sys
import tempfile
from pathlib import Path

from benchmarks.tenfold.features import TOPICS
from benchmarks.tenfold.site import Cost, Site

PAGE_SECONDS = 0.2


def costs_at(scale: int, topics: list[str]) -> dict[tuple[str, str], Cost]:
    with tempfile.TemporaryDirectory(prefix="aerovitals-") as folder, Site(Path(folder)) as site:
        for topic in topics:
            site.heading = str(TOPICS[topic].__doc__).rstrip(".")
            TOPICS[topic](site, scale)
        return site.costs


def in_words(cost: Cost) -> str:
    if cost.address:
        over = f", `{cost.address}`" if cost.seconds > PAGE_SECONDS else ""
        return f"{cost.seconds * 1000:.0f} ms{over}"
    return f"{cost.seconds:.{1 if cost.seconds > 1 else 2}f} s, {cost.megabytes:.0f} MB"


def run(topics: list[str]) -> None:
    usual, tenfold = (costs_at(scale, topics) for scale in (1, 10))
    print("| Input | Work | Usual | Ten times |\n|---|---|---|---|")
    above = ""
    for (heading, work), cost in usual.items():
        cells = heading * (heading != above), work, in_words(cost), in_words(tenfold[heading, work])
        print(f"| {' | '.join(cells)} |")
        above = heading


if __name__ == "__main__":
    run([word for word in sys.argv[1:] if not word.startswith("-")] or list(TOPICS))
