"""The one training loop of every network."""

import random
from collections.abc import Callable, Sequence
from pathlib import Path

import numpy as np
import torch

from geocore.formats.output import replacing
from geocore.records import Record
from geocore.tagging.adversary import Adversary
from geocore.tagging.examples import swap_spans
from geocore.tagging.learner import Learner
from geocore.tagging.settings import Settings

WARM_UP, PATIENCE = 0.05, 4
# Fresh layers learn this many times faster than a pretrained encoder under them.
FRESH_RATE = 40


def fit(
    network: Learner,
    train: Sequence[Record],
    dev: Sequence[Record],
    settings: Settings,
    report: Callable[[str], None],
    checkpoint: Path | None = None,
) -> None:
    """Leaves `network` as it was after the last epoch that scored as well on `dev` as any, within dev's noise.

    Each epoch is seeded by its number, so a run that resumes from `checkpoint` ends as an unbroken one would.
    """
    assert settings.epochs and settings.batch_characters
    epochs, size, on_gpu = settings.epochs, settings.batch_characters, torch.cuda.is_available()
    network.to("cuda" if on_gpu else "cpu")
    torch.set_flush_denormal(True)  # Adam's moments for rare characters decay into denormals, which CPUs crawl through
    threads = torch.get_num_threads()
    torch.set_num_threads(min(threads, network.most_threads))
    groups = _parameter_groups(network, settings.learning_rate or network.learning_rate)
    optimizer = torch.optim.AdamW(groups, betas=(0.9, 0.98), weight_decay=0.01, fused=True)
    peaks = [group["lr"] for group in optimizer.param_groups]
    state: dict = {"epoch": 0, "best_epoch": 0, "best_f1": -1.0, "best": {}}
    if checkpoint and checkpoint.exists():
        state = torch.load(checkpoint, map_location="cpu", weights_only=True)
        network.load_state_dict(state.pop("network"))
        optimizer.load_state_dict(state.pop("optimizer"))
        report(f"Resuming after epoch {state['epoch']}.")
    if adversary := next((part for part in network.modules() if isinstance(part, Adversary)), None):
        adversary.strength = settings.adversarial

    def learn(batch: Sequence[np.ndarray]) -> torch.Tensor:
        loss = network.loss(*network.tensors(batch))
        (loss / size).backward()
        return loss.detach()

    for epoch in range(state["epoch"] + 1, epochs + 1):
        rng = random.Random(f"{settings.seed} {epoch}")
        torch.manual_seed(rng.getrandbits(32))
        records = swap_spans(train, settings.swap_share, rng) if settings.swap_share else train
        batches = network.batches(records, size, rng)
        network.train()
        total = torch.zeros((), device=network.device)
        for step, batch in enumerate(batches):
            done = (epoch - 1 + (step + 0.5) / len(batches)) / epochs
            for group, peak in zip(optimizer.param_groups, peaks, strict=True):
                group["lr"] = peak * min(done / WARM_UP, (1 - done) / (1 - WARM_UP))
            optimizer.zero_grad()
            total += learn(batch)
            if adversary and settings.adversarial:
                with adversary.nudging():
                    learn(batch)
            torch.nn.utils.clip_grad_norm_(network.parameters(), 1.0, foreach=True)
            optimizer.step()

        f1 = network.f1(dev)
        loss_line = f"Epoch {epoch}/{epochs}: loss {total.item() / len(train):.3f}"
        report(f"{loss_line}, dev F1 {100 * f1:.2f}" if dev else loss_line)
        state["epoch"] = epoch
        if f1 >= state["best_f1"] - _noise(f1, len(dev)):
            weights = {name: weight.cpu().clone() for name, weight in network.state_dict().items()}
            state |= {"best_epoch": epoch, "best_f1": max(f1, state["best_f1"]), "best": weights}
        # Scores wander while the rate is high, so a stall counts only once most of the schedule has run.
        if epoch - state["best_epoch"] >= PATIENCE and epoch >= 0.75 * epochs:
            report(f"Stopping early: epoch {state['best_epoch']} was the best.")
            break
        if checkpoint and epoch < epochs:
            checkpoint.parent.mkdir(exist_ok=True)
            with replacing(checkpoint) as draft:
                torch.save(state | {"network": network.state_dict(), "optimizer": optimizer.state_dict()}, draft)
    network.load_state_dict(state["best"])
    torch.set_num_threads(threads)
    torch.set_flush_denormal(False)  # it changes all arithmetic in this thread, Python's own too


def _noise(f1: float, records: int) -> float:
    """How far two equally good epochs differ by chance. The luckiest of them is no better on other text."""
    return (f1 * (1 - f1) / max(records, 1)) ** 0.5 / 2


def _parameter_groups(network: Learner, rate: float) -> list[dict]:
    slow = dict.fromkeys(network.pretrained())
    fresh = [weight for weight in network.parameters() if weight.requires_grad and weight not in slow]
    if not slow:
        return [{"params": fresh, "lr": rate}]
    return [{"params": list(slow), "lr": rate}, {"params": fresh, "lr": rate * FRESH_RATE}]
