"""`bert-crf`: any Hugging Face encoder under the CRF layer."""

from collections.abc import Sequence
from functools import cache
from pathlib import Path

import numpy as np
import torch
from torch import Tensor, nn

from geocore.errors import InputError, missing_extra
from geocore.tagging.network import Network
from geocore.tagging.settings import Settings


@cache
def _is_fast_in_bfloat16(device: str) -> bool:
    """Hardware without instructions for it is far slower in bfloat16 than in float32."""
    if device == "cuda":
        return torch.cuda.is_bf16_supported(including_emulation=False)
    return bool(torch.cpu.get_capabilities().get("avx512_bf16"))


class TransformerNetwork(Network):
    """Each character is one token, so that tags and offsets line up under every tokenizer."""

    learning_rate = 5e-5

    def __init__(self, labels: Sequence[str], settings: Settings, saved: Path | None = None) -> None:
        super().__init__(labels, settings)
        try:
            import transformers
        except ImportError as error:
            raise missing_extra("A Hugging Face encoder", "transformers") from error
        transformers.logging.set_verbosity_error()
        transformers.logging.disable_progress_bar()
        name = settings.transformer
        try:
            self.tokenizer = transformers.AutoTokenizer.from_pretrained(saved or name)
            self.encoder = (
                transformers.AutoModel.from_config(transformers.AutoConfig.from_pretrained(saved))
                if saved
                else transformers.AutoModel.from_pretrained(name)
            ).float()
        except (OSError, ValueError) as error:
            raise InputError(
                f"The encoder {name} cannot be loaded. Give its name on the model hub, or its folder."
            ) from error
        self.dropout = nn.Dropout(0.1)
        self.state_size = self.encoder.config.hidden_size
        self.marker_size = self.encoder.get_input_embeddings().embedding_dim
        self.head = nn.Linear(self.state_size, self.crf.num_tags)
        self._token = cache(self._find_token)
        self._edges = self.tokenizer("")["input_ids"]  # such as [CLS] and [SEP]

    def _find_token(self, character: str) -> int:
        tokens = self.tokenizer.encode(character.lower().encode(errors="replace").decode(), add_special_tokens=False)
        return tokens[-1] if tokens else self.tokenizer.unk_token_id

    def encode(self, texts: Sequence[str]) -> np.ndarray:
        return np.fromiter(map(self._token, "".join(texts)), np.int32)[:, None]

    def pretrained(self) -> list[nn.Parameter]:
        return list(self.encoder.parameters())

    def states(self, ids: Tensor, lengths: Tensor, markers: Tensor | None = None) -> Tensor:
        tokens = nn.functional.pad(ids[..., 0], (1, 1), value=self._edges[0])
        tokens = tokens.scatter(1, lengths[:, None] + 1, self._edges[-1])
        mask = torch.arange(tokens.shape[1], device=ids.device) < lengths[:, None] + 2
        vectors = self.encoder.get_input_embeddings()(tokens)
        vectors = vectors if markers is None else vectors + nn.functional.pad(markers, (0, 0, 1, 1))
        with torch.autocast(ids.device.type, torch.bfloat16, enabled=_is_fast_in_bfloat16(ids.device.type)):
            states = self.encoder(inputs_embeds=vectors, attention_mask=mask).last_hidden_state
        return self.dropout(states[:, 1:-1].float())

    def emissions(self, states: Tensor) -> Tensor:
        return self.head(states)

    def save_vocabulary(self, folder: Path) -> None:
        self.encoder.config.save_pretrained(folder)
        self.tokenizer.save_pretrained(folder)
