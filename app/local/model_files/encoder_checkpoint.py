"""An encoder's weights and vocabulary, from its publisher's files or from the GGUF that an earlier release kept."""

import base64
import json
from dataclasses import dataclass
from pathlib import Path

import gguf
import numpy as np
from numpy.typing import NDArray
from safetensors.numpy import load_file

Tensor = NDArray[np.float32]


@dataclass(frozen=True)
class Checkpoint:
    """A BERT encoder with XLM-RoBERTa's vocabulary: an embedder, or a ranker if it has a classifier."""

    tensors: dict[str, Tensor]
    """Under GGUF's names."""
    layers: int
    heads: int
    epsilon: float
    pieces: list[tuple[str, float]]
    character_map: bytes


def from_safetensors(folder: Path) -> Checkpoint:
    config, tokenizer = (json.loads((folder / f"{name}.json").read_bytes()) for name in ("config", "tokenizer"))
    names = gguf.get_tensor_name_map(gguf.MODEL_ARCH.BERT, config["num_hidden_layers"])
    tensors = {
        name: tensor.astype(np.float32, copy=False)
        for key, tensor in load_file(folder / "model.safetensors").items()
        if "pooler" not in key and (name := names.get_name(key.removeprefix("roberta."), (".weight", ".bias")))
    }
    if config["model_type"] == "xlm-roberta":  # it counts positions from after the padding mark
        tensors["position_embd.weight"] = tensors["position_embd.weight"][config["pad_token_id"] + 1 :]
    normalizer = tokenizer["normalizer"].get("normalizers", [tokenizer["normalizer"]])[0]
    return Checkpoint(
        tensors,
        config["num_hidden_layers"],
        config["num_attention_heads"],
        config["layer_norm_eps"],
        [(piece, score) for piece, score in tokenizer["model"]["vocab"]],
        base64.b64decode(normalizer["precompiled_charsmap"]),
    )


def from_gguf(file: Path) -> Checkpoint:
    reader = gguf.GGUFReader(file)
    fields = {name: field.contents() for name, field in reader.fields.items()}
    return Checkpoint(
        {tensor.name: gguf.quants.dequantize(tensor.data, tensor.tensor_type) for tensor in reader.tensors},
        fields["bert.block_count"],
        fields["bert.attention.head_count"],
        fields["bert.attention.layer_norm_epsilon"],
        list(zip(fields["tokenizer.ggml.tokens"], fields["tokenizer.ggml.scores"], strict=True)),
        bytes(fields.get("tokenizer.ggml.precompiled_charsmap", b"")),
    )
