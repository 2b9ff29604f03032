"""Writes a transformer's published weights as an ONNX graph, so that converting needs no torch."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import numpy as np
import onnx
from numpy.typing import ArrayLike, NDArray
from onnx import helper, numpy_helper

CONTRIB = "com.microsoft"


class Graph:
    """Each method adds nodes and returns the name of the value that they compute."""

    def __init__(self, weights: Mapping[str, NDArray[Any]], quantise: bool = True) -> None:
        self.weights = weights
        self.quantise = quantise
        self._nodes: list[onnx.NodeProto] = []
        self._constants: list[onnx.TensorProto] = []
        self._inputs: list[onnx.ValueInfoProto] = []

    def input(self, name: str, dtype: type, shape: Sequence[int | str]) -> str:
        self._inputs.append(
            helper.make_tensor_value_info(name, helper.np_dtype_to_tensor_dtype(np.dtype(dtype)), shape)
        )
        return name

    def constant(self, value: ArrayLike, dtype: type = np.int64) -> str:
        self._constants.append(numpy_helper.from_array(np.asarray(value, dtype), f"c{len(self._constants)}"))
        return self._constants[-1].name

    def weight(self, name: str) -> str:
        return self.constant(self.weights[name], np.float32)

    def op(self, kind: str, *inputs: str, **attributes: Any) -> str:
        self._nodes.append(helper.make_node(kind, inputs, [f"v{len(self._nodes)}"], **attributes))
        return str(self._nodes[-1].output[0])

    def lookup(self, name: str, rows: str) -> str:
        """Rows of an embedding table, which is stored in 8 bits with a scale for each row."""
        table, scales = _to_int8(self.weights[name], 127)
        picked = self.op("Cast", self.op("Gather", self.constant(table, np.int8), rows), to=onnx.TensorProto.FLOAT)
        return self.op("Mul", picked, self.op("Gather", self.constant(scales, np.float32), rows))

    def linear(self, name: str, x: str) -> str:
        matrix = self.weights[f"{name}.weight"]
        bias = self.constant(self.weights.get(f"{name}.bias", np.zeros(len(matrix))), np.float32)
        if not self.quantise:
            return self.op("Add", self.op("MatMul", x, self.constant(matrix.T, np.float32)), bias)
        # Seven bits: processors without VNNI overflow on eight.
        table, scales = _to_int8(matrix, 63)
        packed = self.constant(table.T, np.int8), self.constant(scales[:, 0], np.float32)
        return self.op("DynamicQuantizeMatMul", x, *packed, "", bias, domain=CONTRIB)

    def norm(self, name: str, x: str, epsilon: float = 1e-5) -> str:
        return self.op(
            "LayerNormalization", x, self.weight(f"{name}.weight"), self.weight(f"{name}.bias"), epsilon=epsilon
        )

    def split_heads(self, x: str, heads: int) -> str:
        """[batch, length, width] to [batch, heads, length, width / heads]."""
        return self.op("Transpose", self.op("Reshape", x, self.constant([0, 0, heads, -1])), perm=[0, 2, 1, 3])

    def attend(self, queries: str, keys: str, values: str, bias: str, head_width: int) -> str:
        """Attention over split heads, joined again. `bias` is added to the scores."""
        scores = self.op("FusedMatMul", queries, keys, transB=1, alpha=head_width**-0.5, domain=CONTRIB)
        mixed = self.op("MatMul", self.op("Softmax", self.op("Add", scores, bias), axis=-1), values)
        return self.op("Reshape", self.op("Transpose", mixed, perm=[0, 2, 1, 3]), self.constant([0, 0, -1]))

    def save(self, path: Path, outputs: Mapping[str, str]) -> None:
        names = [helper.make_node("Identity", [value], [name]) for name, value in outputs.items()]
        results = [helper.make_tensor_value_info(name, onnx.TensorProto.FLOAT, None) for name in outputs]
        graph = helper.make_graph(self._nodes + names, path.stem, self._inputs, results, self._constants)
        versions = [helper.make_opsetid("", 20), helper.make_opsetid(CONTRIB, 1)]
        model = helper.make_model(graph, opset_imports=versions, ir_version=10)
        onnx.save(model, path, save_as_external_data=True, location=f"{path.stem}.weights")


def _to_int8(matrix: NDArray[Any], largest: int) -> tuple[NDArray[np.int8], NDArray[np.float32]]:
    scales = np.abs(matrix).max(axis=1, keepdims=True).astype(np.float32).clip(1e-8) / largest
    return np.rint(matrix / scales).astype(np.int8), scales
