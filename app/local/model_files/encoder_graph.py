"""An encoder's checkpoint as the three files that `app.models.encoder` runs, without PyTorch."""

from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray
from onnx import ModelProto, NodeProto, TensorProto, helper, numpy_helper
from sentencepiece import sentencepiece_model_pb2

from app.local.files import make_folder, replacing
from app.local.model_files.encoder_checkpoint import Checkpoint, Tensor
from app.models.encoder import GRAPH, VOCABULARY, WORDS

FUSED = "com.microsoft"
BLOCK = 32
SEVEN_BITS = 63
"""On a processor without VNNI, products of full 8-bit weights overflow, which is worse than losing a bit."""


def write(checkpoint: Checkpoint, folder: Path) -> None:
    """The graph comes last, so a folder that has it is whole."""
    make_folder(folder)
    with replacing(folder / VOCABULARY) as draft:
        draft.write_bytes(_vocabulary(checkpoint))
    with replacing(folder / WORDS) as draft, draft.open("wb") as file:
        np.save(file, checkpoint.tensors["token_embd.weight"].astype(np.float16))
    graph = _Ranker(checkpoint) if "cls.weight" in checkpoint.tensors else _Embedder(checkpoint)
    with replacing(folder / GRAPH) as draft:
        draft.write_bytes(graph.model().SerializeToString())


def _vocabulary(checkpoint: Checkpoint) -> bytes:
    model = sentencepiece_model_pb2.ModelProto()  # type: ignore[attr-defined]
    kind = model.SentencePiece
    marks = dict.fromkeys(("<s>", "</s>", "<pad>", "<mask>"), kind.CONTROL) | {"<unk>": kind.UNKNOWN}
    for piece, score in checkpoint.pieces:
        model.pieces.add(piece=piece, score=score, type=marks.get(piece, kind.NORMAL))
    model.normalizer_spec.precompiled_charsmap = checkpoint.character_map
    return bytes(model.SerializeToString())


class _Bert:
    """From one text's word vectors to its result. One text needs no padding, and never depends on a neighbour."""

    def __init__(self, checkpoint: Checkpoint) -> None:
        self.checkpoint, self.tensors = checkpoint, checkpoint.tensors
        self.nodes: list[NodeProto] = []
        self.constants: list[TensorProto] = []

    def product(self, x: str, weight: Tensor, bias: Tensor) -> str:
        raise NotImplementedError

    def result(self, states: str) -> str:
        raise NotImplementedError

    def model(self) -> ModelProto:
        width = self.tensors["token_embd.weight"].shape[1]
        places = self.tensors["position_embd.weight"] + self.tensors["token_types.weight"].reshape(-1, width)[0]
        length = self.node("Shape", "words", start=1, end=2)
        x = self.norm(
            "token_embd_norm", "words", self.node("Slice", places[None], np.array([0]), length, np.array([1]))
        )
        for number in range(self.checkpoint.layers):
            x = self.layer(f"blk.{number}", x)
        words = helper.make_tensor_value_info("words", TensorProto.FLOAT, [1, "length", width])
        result = helper.make_tensor_value_info(self.result(x), TensorProto.FLOAT, None)
        return helper.make_model(
            helper.make_graph(self.nodes, "encoder", [words], [result], self.constants),
            opset_imports=[helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)],
            ir_version=9,
        )

    def layer(self, name: str, x: str) -> str:
        parts = (self.dense(f"{name}.attn_{part}", x) for part in "qkv")
        attended = self.node("MultiHeadAttention", *parts, domain=FUSED, num_heads=self.checkpoint.heads)
        x = self.norm(f"{name}.attn_output_norm", self.dense(f"{name}.attn_output", attended), x)
        inner = self.node("Gelu", self.dense(f"{name}.ffn_up", x), domain=FUSED)
        return self.norm(f"{name}.layer_output_norm", self.dense(f"{name}.ffn_down", inner), x)

    def dense(self, name: str, x: str) -> str:
        return self.product(x, *self.parameters(name))

    def norm(self, name: str, x: str, added: str) -> str:
        inputs = x, added, *self.parameters(name)
        return self.node("SkipLayerNormalization", *inputs, domain=FUSED, epsilon=self.checkpoint.epsilon)

    def parameters(self, name: str) -> tuple[Tensor, Tensor]:
        return self.tensors[f"{name}.weight"], self.tensors[f"{name}.bias"]

    def node(self, kind: str, *inputs: str | NDArray[Any], **attributes: Any) -> str:
        names = [each if isinstance(each, str) else self.constant(each) for each in inputs]
        self.nodes.append(helper.make_node(kind, names, [output := f"node{len(self.nodes)}"], **attributes))
        return output

    def constant(self, array: NDArray[Any]) -> str:
        self.constants.append(numpy_helper.from_array(array, name := f"constant{len(self.constants)}"))
        return name


class _Embedder(_Bert):
    """One scale for each output and one for the whole input: the fastest kind of product."""

    def product(self, x: str, weight: Tensor, bias: Tensor) -> str:
        rounded, scales = _rounded(weight, SEVEN_BITS)
        return self.node("DynamicQuantizeMatMul", x, rounded.T.astype(np.int8), scales, "", bias, domain=FUSED)

    def result(self, states: str) -> str:
        return self.node("ReduceMean", states, axes=[1], keepdims=0)


class _Ranker(_Bert):
    """A scale for each block. The faster product would move scores by up to 1, and thresholds depend on them."""

    def product(self, x: str, weight: Tensor, bias: Tensor) -> str:
        outputs, inputs = weight.shape
        rounded, scales = _rounded(weight.reshape(outputs, -1, BLOCK), 127)
        shape = {"K": inputs, "N": outputs, "bits": 8, "block_size": BLOCK, "accuracy_level": 4}
        return self.node(
            "MatMulNBits", x, (rounded + 128).astype(np.uint8), scales, "", "", bias, domain=FUSED, **shape
        )

    def result(self, states: str) -> str:
        first = self.node("Gather", states, np.array(0), axis=1)
        inner = self.node("Tanh", self.node("Gemm", first, *self.parameters("cls"), transB=1))
        return self.node("Gemm", inner, *self.parameters("cls.output"), transB=1)


def _rounded(weights: Tensor, peak: int) -> tuple[Tensor, Tensor]:
    """Whole numbers up to `peak`, and the scale of each run along the last axis."""
    scales = np.maximum(np.abs(weights).max(axis=-1), 1e-12) / peak
    return np.rint(weights / scales[..., None]), scales
