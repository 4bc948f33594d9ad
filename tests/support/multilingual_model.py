"""A real multilingual model as an ONNX folder, made from its published weights without PyTorch.

`python -m tests.support.multilingual_model FOLDER` writes it for the benchmarks.
"""

import json
import shutil
import sys
from pathlib import Path

import onnx
from huggingface_hub import snapshot_download
from safetensors.numpy import load_file

NAME = "sentence-transformers/paraphrase-multilingual-MiniLM-L12-v2"

# BERT for one text, in ONNX's own syntax. In a weight's name, `_` stands for the dots.
START = """
<ir_version: 9, opset_import: ["" : 20]>
bert (int64[1, n] input_ids) => (float[1, n, {width}] states)
<int64 zero = {{0}}, int64[1] first = {{0}}, int64[3] by_head = {{0, {heads}, -1}},
 int64[2] whole = {{0, -1}}, float scale = {{{scale}}}>
{{
    ids = Squeeze(input_ids, first)
    length = Shape(ids)
    words = Gather(embeddings_word_embeddings_weight, ids)
    places = Slice(embeddings_position_embeddings_weight, first, length)
    kind = Gather(embeddings_token_type_embeddings_weight, zero)
    summed = Sum(words, places, kind)
    x0 = LayerNormalization<epsilon = 1e-12>(
        summed, embeddings_LayerNorm_weight, embeddings_LayerNorm_bias)
"""
LAYER = """
    q{n} = Gemm<transB = 1>(x{n}, {w}_attention_self_query_weight, {w}_attention_self_query_bias)
    k{n} = Gemm<transB = 1>(x{n}, {w}_attention_self_key_weight, {w}_attention_self_key_bias)
    v{n} = Gemm<transB = 1>(x{n}, {w}_attention_self_value_weight, {w}_attention_self_value_bias)
    q_heads{n} = Reshape(q{n}, by_head)
    k_heads{n} = Reshape(k{n}, by_head)
    v_heads{n} = Reshape(v{n}, by_head)
    products{n} = Einsum<equation = "ihd,jhd->hij">(q_heads{n}, k_heads{n})
    scaled{n} = Mul(products{n}, scale)
    attention{n} = Softmax(scaled{n})
    heads{n} = Einsum<equation = "hij,jhd->ihd">(attention{n}, v_heads{n})
    joined{n} = Reshape(heads{n}, whole)
    mixed{n} = Gemm<transB = 1>(
        joined{n}, {w}_attention_output_dense_weight, {w}_attention_output_dense_bias)
    attended{n} = Add(mixed{n}, x{n})
    middle{n} = LayerNormalization<epsilon = 1e-12>(
        attended{n}, {w}_attention_output_LayerNorm_weight, {w}_attention_output_LayerNorm_bias)
    wide{n} = Gemm<transB = 1>(middle{n}, {w}_intermediate_dense_weight, {w}_intermediate_dense_bias)
    active{n} = Gelu(wide{n})
    narrow{n} = Gemm<transB = 1>(active{n}, {w}_output_dense_weight, {w}_output_dense_bias)
    fed{n} = Add(narrow{n}, middle{n})
    x{after} = LayerNormalization<epsilon = 1e-12>(
        fed{n}, {w}_output_LayerNorm_weight, {w}_output_LayerNorm_bias)
"""
END = "states = Unsqueeze(x{layers}, first) }}"


def write_model(folder):
    published = Path(snapshot_download(NAME, allow_patterns=["*.json", "model.safetensors"]))
    without_weights = shutil.ignore_patterns("*.safetensors")
    shutil.copytree(published, folder, ignore=without_weights, dirs_exist_ok=True)
    text = graph_text(json.loads((published / "config.json").read_text()))
    model = onnx.parser.parse_model(text)
    for dotted, weights in load_file(published / "model.safetensors").items():
        if (name := dotted.replace(".", "_")) in text:
            model.graph.initializer.append(onnx.numpy_helper.from_array(weights, name))
    onnx.save(model, Path(folder) / "model.onnx")


def graph_text(config):
    width, heads = config["hidden_size"], config["num_attention_heads"]
    count = config["num_hidden_layers"]
    start = START.format(width=width, heads=heads, scale=(width / heads) ** -0.5)
    layers = [LAYER.format(n=n, after=n + 1, w=f"encoder_layer_{n}") for n in range(count)]
    return "".join([start, *layers, END.format(layers=count)])


if __name__ == "__main__":
    write_model(sys.argv[1])
