"""The pytorch-crf layer, with illegal tag sequences ruled out and a faster likelihood."""

import torch
from torch import Tensor, nn
from torch.nn.utils.parametrize import register_parametrization
from torchcrf import CRF

from geocore.tagging.decoding import Chain
from geocore.tagging.schemes import legal_moves


class _OnlyWhere(nn.Module):
    legal: Tensor

    def __init__(self, legal: Tensor) -> None:
        super().__init__()
        self.register_buffer("legal", legal, persistent=False)

    def forward(self, scores: Tensor) -> Tensor:
        return scores.masked_fill(~self.legal, -torch.inf)


class ConstrainedCRF(CRF):
    def __init__(self, label_count: int) -> None:
        super().__init__(1 + 4 * label_count, batch_first=True)
        names = ("start_transitions", "transitions", "end_transitions")
        for name, legal in zip(names, legal_moves(label_count), strict=True):
            nn.init.zeros_(getattr(self, name))
            register_parametrization(self, name, _OnlyWhere(torch.from_numpy(legal)))

    def chain(self) -> Chain:
        scores = self.start_transitions, self.transitions, self.end_transitions
        return Chain(*(part.detach().cpu().numpy() for part in scores))

    def partly_known(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        """The summed log likelihood of all the sequences that agree with `tags` wherever it is not -1."""
        ruled_out = (tags[..., None] >= 0) & (tags[..., None] != torch.arange(self.num_tags, device=tags.device))
        both = torch.cat([emissions.masked_fill(ruled_out, -torch.inf), emissions])
        agreeing, every = self._compute_normalizer(both.transpose(0, 1), mask.repeat(2, 1).T).chunk(2)
        return (agreeing - every).sum()

    # pytorch-crf calls the next two with time first: emissions (chars, batch, tags), tags and mask (chars, batch).

    def _compute_score(self, emissions: Tensor, tags: Tensor, mask: Tensor) -> Tensor:
        emitted = emissions.gather(2, tags[..., None])[..., 0].where(mask, 0).sum(0)
        moved = self.transitions[tags[:-1], tags[1:]].where(mask[1:], 0).sum(0)
        final = tags.gather(0, mask.sum(0, keepdim=True) - 1)[0]
        return self.start_transitions[tags[0]] + emitted + moved + self.end_transitions[final]

    def _compute_normalizer(self, emissions: Tensor, mask: Tensor) -> Tensor:
        """The forward algorithm as matrix products, rescaled at each step, in place of a log-sum-exp over pairs."""
        top = emissions.detach().amax(2, keepdim=True)
        weights = (emissions - top).clamp(min=-50).exp().unbind(0)
        odds, arriving = self.transitions.exp(), self.start_transitions.exp()
        states, scales = [], []
        for weight in weights:
            state = arriving * weight  # (batch, tags)
            scales.append(state.detach().sum(1, keepdim=True))
            states.append(state / scales[-1])
            arriving = states[-1] @ odds
        final = torch.stack(states)[mask.sum(0) - 1, torch.arange(mask.shape[1], device=mask.device)]
        scale = (torch.stack(scales).log() + top)[..., 0].where(mask, 0).sum(0)
        return scale + (final @ self.end_transitions.exp()).log()
