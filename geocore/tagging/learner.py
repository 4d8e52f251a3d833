"""What the one training loop needs of a network, whether it finds spans or relations."""

import random
import warnings
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

import numpy as np
import onnx
import torch
from safetensors.torch import load_file, save
from torch import Tensor, nn

from geocore.records import Record

WEIGHTS = "weights.safetensors"


class Learner(nn.Module):
    learning_rate: float
    most_threads = 64
    loss: Callable[..., Tensor]  # of one of its `batches`, summed over the characters

    @property
    def device(self) -> torch.device:
        return next(self.parameters()).device

    def batches(self, records: Sequence[Record], characters: int, rng: random.Random) -> Sequence[Sequence[np.ndarray]]:
        raise NotImplementedError

    def f1(self, dev: Sequence[Record]) -> float:
        raise NotImplementedError

    def save(self, folder: Path) -> None:
        raise NotImplementedError

    def pretrained(self) -> list[nn.Parameter]:
        """The weights that move slowly, so as to keep what they know."""
        return [weight for part in self.children() if isinstance(part, Learner) for weight in part.pretrained()]

    def tensors(self, arrays: Sequence[np.ndarray]) -> list[Tensor]:
        return [torch.from_numpy(array).to(self.device).long() for array in arrays]

    def on_arrays(self, function: Callable[..., Tensor]) -> Callable[..., np.ndarray]:
        """For prediction, which batches and decodes without torch."""
        self.eval()
        return torch.inference_mode()(lambda *arrays: function(*self.tensors(arrays)).float().cpu().numpy())

    def save_weights(self, folder: Path, more: Mapping[str, Tensor] | None = None) -> None:
        """At half precision, which halves the folder."""
        weights = {name: weight.cpu().half() for name, weight in self.state_dict().items()}
        (folder / WEIGHTS).write_bytes(save(weights | dict(more or {})))

    def load_weights(self, folder: Path) -> None:
        """This network may have more labels than the saved one: they come last, and keep their fresh weights."""
        saved = load_file(folder / WEIGHTS)
        for name, weight in self.state_dict().items():
            weight[tuple(map(slice, saved[name].shape))] = saved[name]


def export(module: nn.Module, inputs: Mapping[str, tuple[Tensor, Sequence[str]]], folder: Path) -> None:
    """For ONNX Runtime. Each input is an example, and the names of its leading axes, whose sizes vary."""
    with warnings.catch_warnings(action="ignore"):  # the tracing exporter is deprecated, and ten times faster
        torch.onnx.export(
            module.cpu().eval(),
            tuple(example for example, _ in inputs.values()),
            str(folder / "encoder.onnx"),
            input_names=list(inputs),
            dynamic_axes={name: dict(enumerate(axes)) for name, (_, axes) in inputs.items()},
            dynamo=False,
        )
    halve(folder / "encoder.onnx")


def halve(path: Path) -> None:
    """Stores a graph's weights at half precision. ONNX Runtime widens them again as it loads them."""
    model = onnx.load(path)
    for weight in model.graph.initializer:
        if weight.data_type == onnx.TensorProto.FLOAT:
            name, half = weight.name, onnx.numpy_helper.to_array(weight).astype(np.float16)
            weight.CopyFrom(onnx.numpy_helper.from_array(half, f"{name}.half"))
            model.graph.node.insert(0, onnx.helper.make_node("Cast", [weight.name], [name], to=onnx.TensorProto.FLOAT))
    onnx.save(model, path)
