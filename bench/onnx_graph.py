"""A BERT cross-encoder as an int8 ONNX model, in ONNX Runtime's own fused operators."""

import json
import logging
from pathlib import Path
from typing import Any

import onnx
from numpy import concatenate, int64
from onnx import TensorProto, helper, numpy_helper
from onnxruntime.quantization import quantize_dynamic
from safetensors.numpy import load_file

FUSED = "com.microsoft"


def write_int8_model(folder: Path, target: Path) -> None:
    config = json.loads((folder / "config.json").read_text())
    weights = load_file(folder / "model.safetensors")
    nodes: list[onnx.NodeProto] = []
    constants: list[TensorProto] = []

    def constant(value: Any) -> str:
        constants.append(numpy_helper.from_array(value, f"constant{len(constants)}"))
        return str(constants[-1].name)

    def node(operator: str, *inputs: str, **attributes: Any) -> str:
        output = f"value{len(nodes)}"
        nodes.append(helper.make_node(operator, inputs, [output], name=output, **attributes))
        return output

    def stored(name: str) -> str:
        return constant(weights[name])

    def product(x: str, name: str) -> str:
        return node("MatMul", x, constant(weights[f"{name}.weight"].T))

    def add_and_norm(x: str, skip: str, name: str) -> str:
        norm = (stored(f"{name}.LayerNorm.{part}") for part in ("weight", "bias"))
        output = node("Add", product(x, f"{name}.dense"), stored(f"{name}.dense.bias"))
        return node("LayerNormalization", node("Add", output, skip), *norm, epsilon=1e-12)

    tables = (f"{kind}_embeddings.weight" for kind in ("word", "position", "token_type"))
    parts = (*tables, "LayerNorm.weight", "LayerNorm.bias")
    inputs = ["ids", "types", *(stored(f"bert.embeddings.{part}") for part in parts), "mask"]
    x = "embedded"
    nodes.append(helper.make_node("EmbedLayerNormalization", inputs, [x, "lengths"], domain=FUSED))
    for index in range(config["num_hidden_layers"]):
        layer = f"bert.encoder.layer.{index}"
        names = [f"{layer}.attention.self.{part}" for part in ("query", "key", "value")]
        matrix = constant(concatenate([weights[f"{name}.weight"] for name in names]).T)
        bias = constant(concatenate([weights[f"{name}.bias"] for name in names]))
        heads = config["num_attention_heads"]
        context = node("Attention", x, matrix, bias, "lengths", domain=FUSED, num_heads=heads)
        x = add_and_norm(context, x, f"{layer}.attention.output")
        inner = f"{layer}.intermediate.dense"
        activated = node("BiasGelu", product(x, inner), stored(f"{inner}.bias"), domain=FUSED)
        x = add_and_norm(activated, x, f"{layer}.output")
    x = node("Gather", x, constant(int64(0)), axis=1)
    x = node("Tanh", node("Add", product(x, "bert.pooler.dense"), stored("bert.pooler.dense.bias")))
    x = node("Add", product(x, "classifier"), stored("classifier.bias"))

    graph = helper.make_graph(
        nodes,
        "cross-encoder",
        [
            helper.make_tensor_value_info(name, TensorProto.INT32, ["batch", "tokens"])
            for name in ("ids", "types", "mask")
        ],
        [helper.make_tensor_value_info(x, TensorProto.FLOAT, ["batch", 1])],
        constants,
    )
    opsets = [helper.make_opsetid("", 17), helper.make_opsetid(FUSED, 1)]
    model = helper.make_model(graph, opset_imports=opsets, ir_version=9)
    logging.disable(logging.WARNING)  # It advises fusing operators, which is done above.
    quantize_dynamic(model, target, extra_options={"DefaultTensorType": TensorProto.FLOAT})
