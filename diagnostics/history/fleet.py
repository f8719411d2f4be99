"""What is usual among the components of one type."""

from collections.abc import Iterable, Sequence
from typing import Any

from diagnostics.history.points import Point

FleetSnapshot = dict[str, Any]
PEER_POINTS = 10  # how many of each peer's latest points a snapshot reads


def snapshot(peers: Iterable[Sequence[Point]]) -> FleetSnapshot:
    """From the latest points of each peer, oldest first."""
    return {}
