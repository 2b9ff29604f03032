"""Turns a published sentence-transformers model into the files that `BertEmbedder` opens."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from safetensors import safe_open
from sentencepiece import SentencePieceProcessor

from sayso.core.errors import SaysoError
from sayso.engines import hub
from sayso.engines.graph import CONTRIB, Graph

WORDS = "embeddings.word_embeddings.weight"


def convert_bert(source: str, folder: Path) -> None:
    config = _read_json(source, "config.json")
    if (config.get("model_type"), config.get("hidden_act")) != ("bert", "gelu"):
        raise SaysoError(f"Cannot embed with {source}: it is a {config.get('model_type')} model, and not a plain BERT.")
    with safe_open(hub.fetch(source, "model.safetensors"), "numpy") as file:
        weights = {name.removeprefix("bert."): file.get_tensor(name) for name in file.offset_keys()}

    vocabulary = _read_json(source, "tokenizer.json")["model"]
    if vocabulary.get("type") == "Unigram":
        # `sentencepiece` loads a large vocabulary in a fraction of the time and memory, but numbers it differently.
        shutil.copyfile(hub.fetch(source, "sentencepiece.bpe.model"), folder / "pieces.model")
        pieces = SentencePieceProcessor(model_proto=(folder / "pieces.model").read_bytes())
        rows = {piece: row for row, (piece, _) in enumerate(vocabulary["vocab"])}
        weights[WORDS] = weights[WORDS][[rows[pieces.id_to_piece(number)] for number in range(len(pieces))]]
    else:
        shutil.copyfile(hub.fetch(source, "tokenizer.json"), folder / "tokenizer.json")

    graph = Graph(weights)
    # 1 for a token, and 0 for the padding that makes a batch's texts equally long.
    present = graph.input("present", np.float32, ["texts", 1, 1, "length"])
    states = _encode(graph, config, present)
    if _read_json(source, "1_Pooling/config.json").get("pooling_mode_cls_token"):
        pooled = graph.op("Gather", states, graph.constant(0), axis=1)
    else:
        pooled = graph.op("MatMul", graph.op("Squeeze", present, graph.constant([1])), states)
        pooled = graph.op("Squeeze", pooled, graph.constant([1]))
    graph.save(folder / "model.onnx", {"vector": pooled})


def _encode(graph: Graph, config: dict[str, Any], present: str) -> str:
    heads, epsilon = config["num_attention_heads"], config["layer_norm_eps"]
    places = graph.weights["embeddings.position_embeddings.weight"]
    places = places + graph.weights["embeddings.token_type_embeddings.weight"][0]
    x = graph.op(
        "Add",
        graph.lookup(WORDS, graph.input("tokens", np.int64, ["texts", "length"])),
        graph.op("Gather", graph.constant(places, np.float32), graph.input("positions", np.int64, ["length"])),
    )
    x = graph.norm("embeddings.LayerNorm", x, epsilon)
    unseen = graph.op("Log", present)

    def add_back(name: str, branch: str, x: str) -> str:
        # ONNX Runtime would fuse an Add with the norm, into a kernel that is several times slower than the two.
        return graph.norm(f"{name}.LayerNorm", graph.op("Sum", graph.linear(f"{name}.dense", branch), x), epsilon)

    for layer in (f"encoder.layer.{number}" for number in range(config["num_hidden_layers"])):
        queries, keys, values = (
            graph.split_heads(graph.linear(f"{layer}.attention.self.{part}", x), heads)
            for part in ("query", "key", "value")
        )
        mixed = graph.attend(queries, keys, values, unseen, config["hidden_size"] // heads)
        x = add_back(f"{layer}.attention.output", mixed, x)
        widened = graph.op("Gelu", graph.linear(f"{layer}.intermediate.dense", x), domain=CONTRIB)
        x = add_back(f"{layer}.output", widened, x)
    return x


def _read_json(source: str, name: str) -> Any:
    return json.loads(hub.fetch(source, name).read_bytes())
