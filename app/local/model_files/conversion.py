"""Safetensors to GGUF, without PyTorch, for the chat families that Conserje ships with."""

import json
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any

import gguf
import ml_dtypes  # noqa: F401  (teaches NumPy bfloat16)
import numpy as np
from numpy.typing import NDArray
from safetensors import safe_open

from plugins.base.errors import Misconfigured

Tensor = NDArray[np.float32]
Quantisation = gguf.GGMLQuantizationType
TEMPLATE = "chat_template.jinja"


class Family:
    architecture: gguf.MODEL_ARCH
    matrices: Quantisation

    def __init__(self, folder: Path) -> None:
        self.folder = folder
        self.config, self.tokenizer = self.read("config.json"), self.read("tokenizer.json")

    def read(self, name: str) -> Any:
        return json.loads((self.folder / name).read_bytes())

    @property
    def other_files(self) -> tuple[str, ...]:
        """What it needs besides its configuration, its tokenizer and its tensors."""
        return ()

    def describe(self, writer: gguf.GGUFWriter) -> None:
        writer.add_embedding_length(self.config["hidden_size"])
        writer.add_block_count(self.config["num_hidden_layers"])
        writer.add_feed_forward_length(self.config["intermediate_size"])
        writer.add_head_count(self.config["num_attention_heads"])

    def adapt(self, name: str, tensor: Tensor) -> Tensor:
        return tensor

    def quantisation(self, name: str, tensor: Tensor) -> Quantisation:
        if name == "token_embd.weight":
            return Quantisation.Q8_0
        return self.matrices if name.startswith("blk.") and tensor.ndim == 2 else Quantisation.F32

    def token_types(self, count: int) -> list[gguf.TokenType]:
        types = [gguf.TokenType.NORMAL] * count
        for token in self.tokenizer["added_tokens"]:
            if token["id"] < count:
                types[token["id"]] = gguf.TokenType.CONTROL if token["special"] else gguf.TokenType.USER_DEFINED
        return types


class SmolLM2(Family):
    architecture, matrices = gguf.MODEL_ARCH.LLAMA, Quantisation.Q4_0
    splitter = "smollm"
    """llama.cpp's name for the way in which it cuts text into words."""

    @property
    def other_files(self) -> tuple[str, ...]:
        return () if "chat_template" in self.read("tokenizer_config.json") else (TEMPLATE,)

    def describe(self, writer: gguf.GGUFWriter) -> None:
        super().describe(writer)
        config = self.config
        writer.add_context_length(config["max_position_embeddings"])
        writer.add_head_count_kv(config["num_key_value_heads"])
        writer.add_layer_norm_rms_eps(config["rms_norm_eps"])
        writer.add_rope_freq_base(config["rope_theta"])
        writer.add_rope_dimension_count(config["hidden_size"] // config["num_attention_heads"])
        self._describe_tokens(writer)

    def _describe_tokens(self, writer: gguf.GGUFWriter) -> None:
        added = {token["content"]: token["id"] for token in self.tokenizer["added_tokens"]}
        ids, merges = self.tokenizer["model"]["vocab"] | added, self.tokenizer["model"]["merges"]
        writer.add_tokenizer_model("gpt2")
        writer.add_tokenizer_pre(self.splitter)
        writer.add_token_list(sorted(ids, key=ids.get))
        writer.add_token_types(self.token_types(len(ids)))
        writer.add_token_merges([merge if isinstance(merge, str) else " ".join(merge) for merge in merges])
        writer.add_bos_token_id(self.config["bos_token_id"])
        writer.add_eos_token_id(self.config["eos_token_id"])
        writer.add_add_bos_token(False)
        template = self.read("tokenizer_config.json").get("chat_template")
        writer.add_chat_template(template or (self.folder / TEMPLATE).read_text(encoding="utf-8"))

    def adapt(self, name: str, tensor: Tensor) -> Tensor:
        """llama.cpp rotates neighbouring rows of a head together; the checkpoint pairs its two halves."""
        if not name.endswith(("attn_q.weight", "attn_k.weight")):
            return tensor
        heads = self.config["num_attention_heads" if "attn_q" in name else "num_key_value_heads"]
        return tensor.reshape(heads, 2, -1, tensor.shape[1]).swapaxes(1, 2).reshape(tensor.shape)


class SmolLM3(SmolLM2):
    """llama.cpp's architecture of this name leaves positions out of every fourth layer."""

    architecture, splitter = gguf.MODEL_ARCH.SMOLLM3, "smaug-bpe"


def family_of(folder: Path, name: str) -> Family:
    """Needs only the small files, so a model that cannot be converted is refused before its weights are fetched."""
    try:
        model = Family(folder)
        kind = model.config["model_type"]
        steps = [step["type"] for step in (model.tokenizer["pre_tokenizer"] or {}).get("pretokenizers", [])]
    except (FileNotFoundError, ValueError, KeyError, TypeError):
        kind, steps = None, []
    if kind == "llama" and steps == ["Digits", "ByteLevel"] and not model.config.get("rope_scaling"):
        return SmolLM2(folder)
    if kind == "smollm3" and steps == ["Split", "ByteLevel"] and not model.config.get("rope_scaling"):
        return SmolLM3(folder)
    raise Misconfigured(
        f"Conserje cannot convert {name}. Set CONSERJE_MODEL to a GGUF file, or to owner/name/file.gguf."
    )


def convert(family: Family, shards: Sequence[Path], target: Path) -> Iterator[float]:
    """Write the GGUF file a tensor at a time, yielding the share that is done."""
    writer = gguf.GGUFWriter(target, gguf.MODEL_ARCH_NAMES[family.architecture])
    family.describe(writer)
    names = gguf.get_tensor_name_map(family.architecture, family.config["num_hidden_layers"])
    for number, shard in enumerate(shards):
        with safe_open(shard, "np") as weights:
            keys = weights.keys()
            for done, key in enumerate(keys, 1):
                name = names.get_name(key, try_suffixes=(".weight", ".bias"))
                if name is None:
                    raise Misconfigured(f"Conserje cannot convert the tensor {key}. Set CONSERJE_MODEL to a GGUF file.")
                tensor = family.adapt(name, weights.get_tensor(key).astype(np.float32, copy=False))
                kind = family.quantisation(name, tensor)
                writer.add_tensor(name, gguf.quants.quantize(tensor, kind), raw_dtype=kind)
                yield (number + done / len(keys)) / len(shards)
    try:
        writer.write_header_to_file()
        writer.write_kv_data_to_file()
        writer.write_tensors_to_file()
    finally:
        writer.close()
