"""What one run of the benchmark measures, and at what size."""

from dataclasses import dataclass

from .reeve import Reeve
from .system import System


@dataclass
class Setting:
    reeve: Reeve
    peers: list[System]
    seconds: int
    scale: float
    delay_ms: float
    cases: list[str]  # Of `neighbours`; all of them if it is empty.
    best_peer_w1: float = 0  # Once w1 has run.

    @property
    def systems(self) -> list[System]:
        return [self.reeve, *self.peers]

    def scaled(self, count: int) -> int:
        return max(1, round(count * self.scale))
