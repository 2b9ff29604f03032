"""Whisper's published weights as two ONNX graphs that take a window of any length."""

import json
import shutil
from pathlib import Path
from typing import Any

import numpy as np
from safetensors.numpy import load_file

from sayso.engines import hub
from sayso.engines.graph import Graph


def convert(source: str, folder: Path, quantise: bool) -> None:
    for name in ("config.json", "generation_config.json", "tokenizer.json"):
        shutil.copyfile(hub.fetch(source, name), folder / name)
    shape = json.loads((folder / "config.json").read_bytes())
    published = load_file(hub.fetch(source, "model.safetensors"))
    weights = {name.removeprefix("model."): value.astype(np.float32, copy=False) for name, value in published.items()}
    _encoder(Graph(weights, quantise), shape, folder / "encoder.onnx")
    _decoder(Graph(weights, quantise), shape, folder / "decoder.onnx")


def _encoder(graph: Graph, shape: dict[str, Any], path: Path) -> None:
    """`rows` picks the frames to encode, `positions` says where each stands, and `weights` how much it counts."""
    heads = shape["encoder_attention_heads"]
    x = graph.input("mel", np.float32, [1, shape["num_mel_bins"], "steps"])
    rows = graph.input("rows", np.int64, ["frames"])
    positions = graph.input("positions", np.int64, ["frames"])
    weights = graph.input("weights", np.float32, ["frames"])
    for name, stride in (("encoder.conv1", 1), ("encoder.conv2", 2)):
        kernel, bias = graph.weight(f"{name}.weight"), graph.weight(f"{name}.bias")
        x = graph.op("Gelu", graph.op("Conv", x, kernel, bias, pads=[1, 1], strides=[stride]))
    x = graph.op("Gather", graph.op("Transpose", x, perm=[0, 2, 1]), rows, axis=1)
    x = graph.op("Add", x, graph.op("Gather", graph.weight("encoder.embed_positions.weight"), positions))
    for index in range(shape["encoder_layers"]):
        layer = f"encoder.layers.{index}"
        normed = graph.norm(f"{layer}.self_attn_layer_norm", x)
        queries, keys, values = (_heads(graph, f"{layer}.self_attn.{part}_proj", normed, heads) for part in "qkv")
        mixed = graph.attend(queries, keys, values, weights, shape["d_model"] // heads)
        x = _feed_forward(graph, layer, graph.op("Add", x, graph.linear(f"{layer}.self_attn.out_proj", mixed)))
    x = graph.norm("encoder.layer_norm", x)
    # The decoder's view of the audio is the same at every step, so it is worked out here, once.
    heard = {
        f"heard_{part}{index}": _heads(graph, f"decoder.layers.{index}.encoder_attn.{part}_proj", x, heads)
        for index in range(shape["decoder_layers"])
        for part in "kv"
    }
    graph.save(path, {"frames": x} | heard)


def _decoder(graph: Graph, shape: dict[str, Any], path: Path) -> None:
    """Reads any number of tokens in one pass, for several beams that share the audio."""
    heads = shape["decoder_attention_heads"]
    width = shape["d_model"] // heads
    tokens = graph.input("tokens", np.int64, ["beams", "new"])
    positions = graph.input("positions", np.int64, ["new"])
    mask = graph.input("mask", np.float32, ["new", "all"])
    weights = graph.input("weights", np.float32, ["frames"])
    x = graph.lookup("decoder.embed_tokens.weight", tokens)
    x = graph.op("Add", x, graph.op("Gather", graph.weight("decoder.embed_positions.weight"), positions))
    present = {}
    for index in range(shape["decoder_layers"]):
        layer = f"decoder.layers.{index}"
        normed = graph.norm(f"{layer}.self_attn_layer_norm", x)
        for part in "kv":
            past = graph.input(f"past_{part}{index}", np.float32, ["beams", heads, "old", width])
            new = _heads(graph, f"{layer}.self_attn.{part}_proj", normed, heads)
            present[f"present_{part}{index}"] = graph.op("Concat", past, new, axis=2)
        queries = _heads(graph, f"{layer}.self_attn.q_proj", normed, heads)
        mixed = graph.attend(queries, present[f"present_k{index}"], present[f"present_v{index}"], mask, width)
        x = graph.op("Add", x, graph.linear(f"{layer}.self_attn.out_proj", mixed))

        keys, values = (graph.input(f"heard_{part}{index}", np.float32, [1, heads, "frames", width]) for part in "kv")
        normed = graph.norm(f"{layer}.encoder_attn_layer_norm", x)
        queries = _heads(graph, f"{layer}.encoder_attn.q_proj", normed, heads)
        mixed = graph.attend(queries, keys, values, weights, width)
        x = _feed_forward(graph, layer, graph.op("Add", x, graph.linear(f"{layer}.encoder_attn.out_proj", mixed)))
    logits = graph.linear("decoder.embed_tokens", graph.norm("decoder.layer_norm", x))
    graph.save(path, {"scores": graph.op("LogSoftmax", logits, axis=-1)} | present)


def _heads(graph: Graph, name: str, x: str, heads: int) -> str:
    return graph.split_heads(graph.linear(name, x), heads)


def _feed_forward(graph: Graph, layer: str, x: str) -> str:
    hidden = graph.op("Gelu", graph.linear(f"{layer}.fc1", graph.norm(f"{layer}.final_layer_norm", x)))
    return graph.op("Add", x, graph.linear(f"{layer}.fc2", hidden))
