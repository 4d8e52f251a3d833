"""Adversarial training (Miyato and others, 2017): each batch is learned again, nudged the way that hurts most."""

from collections.abc import Iterator
from contextlib import contextmanager

from torch import Tensor, nn


class Adversary(nn.Module):
    """Sits on a network's input vectors (batch, chars, size), and does nothing until it has a `strength`."""

    def __init__(self) -> None:
        super().__init__()
        self.strength = 0.0  # the length of a character's nudge, on average
        self._seen: Tensor | None = None
        self._nudge: Tensor | None = None

    def forward(self, vectors: Tensor) -> Tensor:
        if self._nudge is not None:
            return vectors + self._nudge
        if self.strength and self.training:
            vectors.retain_grad()
            self._seen = vectors
        return vectors

    @contextmanager
    def nudging(self) -> Iterator[None]:
        """For a second pass over the batch whose gradient was just taken."""
        assert self._seen is not None and self._seen.grad is not None
        slope, self._seen = self._seen.grad, None
        direction = nn.functional.normalize(slope.flatten(1)).view_as(slope)
        self._nudge = self.strength * slope.shape[1] ** 0.5 * direction
        try:
            yield
        finally:
            self._nudge = None
