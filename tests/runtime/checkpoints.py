"""Tiny models with seeded weights, in the publishers' formats, and a forward pass in NumPy to check them by."""

import json
import math
import string

import numpy as np
from gguf.vocab import bytes_to_unicode
from safetensors.numpy import load_file, save_file

WIDTH, INNER, HEADS = 64, 128, 2
SHAPE = {"hidden_size": WIDTH, "intermediate_size": INNER, "num_attention_heads": HEADS, "num_hidden_layers": 1}
PIECES = ["<s>", "<pad>", "</s>", "<unk>", "▁", ".", *string.ascii_lowercase]
LAYER = "encoder.layer.0."


def write(folder, tensors, **documents):
    folder.mkdir()
    save_file({name: tensor.astype(np.float32) for name, tensor in tensors.items()}, folder / "model.safetensors")
    for name, value in documents.items():
        (folder / f"{name}.json").write_text(json.dumps(value))
    return folder


def encoder(folder, ranks):
    random = np.random.default_rng(1).normal
    positions, types = (514, 1) if ranks else (512, 2)
    tables = {"word": len(PIECES), "position": positions, "token_type": types}
    tensors = {f"embeddings.{name}_embeddings.weight": random(size=(rows, WIDTH)) for name, rows in tables.items()}
    layers = {f"{LAYER}attention.{name}": (WIDTH, WIDTH) for name in ("self.query", "self.key", "self.value")}
    layers |= {f"{LAYER}attention.output.dense": (WIDTH, WIDTH), f"{LAYER}intermediate.dense": (INNER, WIDTH)}
    layers |= {f"{LAYER}output.dense": (WIDTH, INNER)}
    layers |= {"classifier.dense": (WIDTH, WIDTH), "classifier.out_proj": (1, WIDTH)} if ranks else {}
    for name, shape in layers.items():
        tensors |= {f"{name}.weight": random(0, 0.15, shape), f"{name}.bias": random(0, 0.1, shape[0])}
    for name in ("embeddings", f"{LAYER}attention.output", f"{LAYER}output"):
        tensors |= {f"{name}.LayerNorm.weight": random(1, 0.1, WIDTH), f"{name}.LayerNorm.bias": random(0, 0.1, WIDTH)}
    config = SHAPE | {
        "model_type": "xlm-roberta" if ranks else "bert",
        "architectures": ["XLMRobertaForSequenceClassification" if ranks else "BertModel"],
        "max_position_embeddings": positions,
        "type_vocab_size": types,
        "layer_norm_eps": 1e-5,
        "pad_token_id": 1,
    }
    tokenizer = {
        "model": {"type": "Unigram", "vocab": [[piece, -1.0] for piece in PIECES]},
        "added_tokens": [{"id": index, "special": True} for index in range(4)],
        "normalizer": {"precompiled_charsmap": ""},
        "pre_tokenizer": None,
    }
    return write(folder, tensors, config=config, tokenizer=tokenizer, tokenizer_config={})


def chat(folder):
    random = np.random.default_rng(2).normal
    words = ["<|im_start|>", "<|im_end|>", *bytes_to_unicode().values(), "ab"]
    shapes = {f"self_attn.{name}_proj": (WIDTH, WIDTH) for name in "qkvo"}
    shapes |= {"mlp.gate_proj": (INNER, WIDTH), "mlp.up_proj": (INNER, WIDTH), "mlp.down_proj": (WIDTH, INNER)}
    shapes |= {"input_layernorm": WIDTH, "post_attention_layernorm": WIDTH}
    tensors = {f"model.layers.0.{name}.weight": random(0, 0.1, shape) for name, shape in shapes.items()}
    tensors |= {"model.embed_tokens.weight": random(size=(len(words), WIDTH)), "model.norm.weight": np.ones(WIDTH)}
    config = SHAPE | {"model_type": "llama", "max_position_embeddings": 8192, "num_key_value_heads": HEADS}
    config |= {"rms_norm_eps": 1e-5, "rope_theta": 10000, "bos_token_id": 0, "eos_token_id": 1}
    tokenizer = {
        "model": {"type": "BPE", "vocab": {word: index for index, word in enumerate(words)}, "merges": ["a b"]},
        "added_tokens": [{"id": index, "content": words[index], "special": True} for index in range(2)],
        "pre_tokenizer": {"pretokenizers": [{"type": "Digits"}, {"type": "ByteLevel"}]},
    }
    template = (
        "{% for m in messages %}<|im_start|>{{ m.role }}\n{{ m.content }}<|im_end|>\n{% endfor %}"
        "{% if add_generation_prompt %}<|im_start|>assistant\n{% endif %}"
    )
    return write(folder, tensors, config=config, tokenizer=tokenizer, tokenizer_config={"chat_template": template})


def sharded_chat(folder):
    """As SmolLM3 is published: in shards, with its template in a file and its added tokens outside the vocabulary."""
    chat(folder)
    config, tokenizer, described = (
        json.loads((folder / f"{name}.json").read_text()) for name in ("config", "tokenizer", "tokenizer_config")
    )
    tensors = load_file(folder / "model.safetensors")
    (folder / "model.safetensors").unlink()
    places = {name: f"model-0000{n % 2 + 1}-of-00002.safetensors" for n, name in enumerate(tensors)}
    for shard in set(places.values()):
        save_file({name: tensors[name] for name in tensors if places[name] == shard}, folder / shard)
    for token in tokenizer["added_tokens"]:
        del tokenizer["model"]["vocab"][token["content"]]
    tokenizer["pre_tokenizer"]["pretokenizers"][0]["type"] = "Split"
    documents = {
        "config": config | {"model_type": "smollm3"},
        "tokenizer": tokenizer,
        "tokenizer_config": {},
        "model.safetensors.index": {"weight_map": places},
    }
    for name, value in documents.items():
        (folder / f"{name}.json").write_text(json.dumps(value))
    thinking = "{% if enable_thinking is not defined or enable_thinking %}" + "think " * 100 + "{% endif %}"
    (folder / "chat_template.jinja").write_text(thinking + described["chat_template"])
    return folder


def tokens(*texts):
    parts = [[PIECES.index(letter) for letter in f" {text}".replace(" ", "▁")] for text in texts]
    return [0, *parts[0], 2, *([2, *parts[1], 2] if parts[1:] else [])]


class Reference:
    """BERT as its paper describes it."""

    def __init__(self, folder):
        self.config = json.loads((folder / "config.json").read_text())
        self.weights = {k.removeprefix("roberta."): v for k, v in load_file(folder / "model.safetensors").items()}

    def vector(self, ids):
        mean = self._states(ids, first_position=0).mean(axis=0)
        return mean / np.linalg.norm(mean)

    def logit(self, ids):
        first = self._states(ids, first_position=2)[0]
        return float(self._dense("classifier.out_proj", np.tanh(self._dense("classifier.dense", first)))[0])

    def _states(self, ids, first_position):
        word, position, kind = (
            self.weights[f"embeddings.{n}_embeddings.weight"] for n in ("word", "position", "token_type")
        )
        x = self._norm("embeddings", word[ids] + position[first_position:][: len(ids)] + kind[0])
        for layer in (f"encoder.layer.{n}." for n in range(self.config["num_hidden_layers"])):
            attended = self._dense(f"{layer}attention.output.dense", self._attend(layer, x))
            x = self._norm(f"{layer}attention.output", x + attended)
            inner = self._dense(f"{layer}intermediate.dense", x)
            inner = inner * (1 + np.vectorize(math.erf)(inner / math.sqrt(2))) / 2
            x = self._norm(f"{layer}output", x + self._dense(f"{layer}output.dense", inner))
        return x

    def _attend(self, layer, x):
        q, k, v = (
            self._dense(f"{layer}attention.self.{name}", x).reshape(len(x), self.config["num_attention_heads"], -1)
            for name in ("query", "key", "value")
        )
        scores = np.einsum("ihd,jhd->hij", q, k) / math.sqrt(q.shape[-1])
        shares = np.exp(scores - scores.max(-1, keepdims=True))
        return np.einsum("hij,jhd->ihd", shares / shares.sum(-1, keepdims=True), v).reshape(x.shape)

    def _dense(self, name, x):
        return x @ self.weights[f"{name}.weight"].T + self.weights[f"{name}.bias"]

    def _norm(self, name, x):
        x = (x - x.mean(-1, keepdims=True)) / np.sqrt(x.var(-1, keepdims=True) + self.config["layer_norm_eps"])
        return x * self.weights[f"{name}.LayerNorm.weight"] + self.weights[f"{name}.LayerNorm.bias"]
