"""From an encoder's states to the log odds of each type for each pair of spans."""

from collections.abc import Sequence

import torch
from torch import Tensor, nn

from geocore.relations.layout import RULERS
from geocore.relations.types import SYMMETRIC

WIDTH, GAP_WIDTH, REACH, DROPOUT = 128, 64, 6, 0.15
HINT_ODDS = 3  # a head start for what a rule finds, which training can undo


class Offsets(nn.Module):
    """How far one thing lies from another, by each ruler, as a vector."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.tables = nn.Parameter(0.25 * torch.randn(RULERS * (2 * REACH + 1), size))

    def forward(self, origins: Tensor, targets: Tensor) -> Tensor:
        """(batch, origins, RULERS) and (batch, targets, RULERS) to (batch, origins, targets, size)."""
        apart = (targets[:, None] - origins[:, :, None]).clamp(-REACH, REACH) + REACH
        rows = apart + (2 * REACH + 1) * torch.arange(RULERS, device=apart.device)
        return nn.functional.embedding(rows, self.tables).sum(3)


class CuePointer(nn.Module):
    """Scores whether a cue is about a pair. What it learns of 东 then holds for 西南, and a rare type is no harder."""

    def __init__(self, size: int) -> None:
        super().__init__()
        self.pair, self.cue = nn.Linear(WIDTH, GAP_WIDTH), nn.Linear(size, GAP_WIDTH)
        self.from_head, self.from_tail = Offsets(GAP_WIDTH), Offsets(GAP_WIDTH)
        self.mix, self.score = nn.Linear(GAP_WIDTH, GAP_WIDTH), nn.Linear(GAP_WIDTH, 1)
        nn.init.constant_(self.score.bias, -3)

    def forward(self, odds: Tensor, pairs: Tensor, states: Tensor, places: Tensor, cues: Tensor) -> Tensor:
        """`odds` (batch, head, tail, types), raised where a cue of the type is about the pair."""
        at, named, where = cues[..., 0], cues[..., 1], cues[..., 2:]
        about = self.cue(_rows_at(states, at))[:, None, None] + self.pair(pairs)[:, :, :, None]
        about = about + self.from_head(places, where)[:, :, None] + self.from_tail(places, where)[:, None]
        scores = self.score(self.mix(about.relu()).relu())  # (batch, head, tail, cues, 1)
        is_named = named[..., None] == torch.arange(odds.shape[3], device=odds.device)
        raised = torch.where(is_named[:, None, None], scores, -1e4)
        return torch.cat([odds[:, :, :, None], raised], 3).logsumexp(3)


def _rows_at(rows: Tensor, positions: Tensor) -> Tensor:
    return rows.gather(1, positions[..., None].expand(-1, -1, rows.shape[2]))


class PairScorer(nn.Module):
    """For each span as the subject, a BiLSTM reads along the spans, and tags each as an object of every type.

    Reading them in order is what tells the nearest mention from a farther one, and carries a cue along a list.
    """

    symmetric: Tensor

    def __init__(self, size: int, label_count: int, types: Sequence[str]) -> None:
        super().__init__()
        self.words = nn.Linear(size, GAP_WIDTH)
        self.span = nn.Linear(2 * size + 4 * GAP_WIDTH, WIDTH)
        self.labels = nn.Parameter(0.3 * torch.randn(label_count, WIDTH))
        self.subject, self.offsets = nn.Linear(WIDTH, WIDTH), Offsets(WIDTH)
        self.hints = nn.Parameter(0.3 * torch.randn(len(types), 2 * WIDTH))  # seen from the head, and from the tail
        self.lstm = nn.LSTM(WIDTH, WIDTH // 2, batch_first=True, bidirectional=True)
        self.pair, self.types = nn.Linear(3 * WIDTH, WIDTH), nn.Linear(WIDTH, len(types))
        nn.init.constant_(self.types.bias, -4)  # hardly any type holds of a pair
        self.pointer, self.dropout = CuePointer(size), nn.Dropout(DROPOUT)
        self.register_buffer(
            "symmetric", torch.tensor([name in SYMMETRIC for name in types], dtype=torch.bool), persistent=False
        )

    def forward(self, states: Tensor, lengths: Tensor, spans: Tensor, cues: Tensor, hints: Tensor) -> Tensor:
        """Log odds (batch, head, tail, types)."""
        (first, last, label, opener, closer), places = spans[..., :5].unbind(2), spans[..., 5:]
        at = torch.arange(states.shape[1], device=states.device)
        after, until = torch.cat([-torch.ones_like(last[:, :1]), last], 1), torch.cat([first, lengths[:, None]], 1)
        in_gap = (at > after[..., None]) & (at < until[..., None])  # (batch, spans + 1, chars)
        gaps = (self.words(states).relu()[:, None] * in_gap[..., None]).amax(2)
        around = gaps[:, :-1], gaps[:, 1:], _rows_at(gaps, opener), _rows_at(gaps, closer)
        units = self.span(torch.cat([_rows_at(states, first), _rows_at(states, last), *around], 2))
        units = self.dropout(units + nn.functional.embedding(label, self.labels))

        along, against = (hints.float() @ self.hints).chunk(2, 3)
        rows = units[:, None] + self.subject(units)[:, :, None] + self.offsets(places, places)
        rows = nn.functional.gelu(rows + along + against.transpose(1, 2))
        read = self.lstm(rows.flatten(0, 1))[0].reshape(rows.shape)  # (batch, head, tail, WIDTH)
        pairs = nn.functional.gelu(self.pair(self.dropout(torch.cat([read, read.transpose(1, 2), rows], 3))))
        odds = self.pointer(self.types(pairs) + HINT_ODDS * hints.float(), pairs, states, places, cues)
        return torch.where(self.symmetric, (odds + odds.transpose(1, 2)) / 2, odds)
