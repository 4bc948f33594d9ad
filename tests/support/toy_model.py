"""The files of a toy embedding model, which looks each word up in a table."""


def message(*fields):
    """Encode (number, value) pairs as a protocol buffer."""

    def varint(n):
        return bytes([n]) if n < 128 else bytes([n % 128 + 128]) + varint(n // 128)

    encoded = b""
    for number, value in fields:
        if isinstance(value, int):
            encoded += varint(number * 8) + varint(value)
        else:
            content = value.encode() if isinstance(value, str) else value
            encoded += varint(number * 8 + 2) + varint(len(content)) + content
    return encoded


def lookup_graph(data_file, rows, width):
    """An ONNX model that looks each token up in a table, which is kept in `data_file`."""
    floats, integers = 1, 7

    def tensor(name, kind):
        return message((1, name), (2, message((1, message((1, kind))))))

    location = message((1, "location"), (2, data_file))
    table = message((1, rows), (1, width), (2, floats), (8, "table"), (13, location), (14, 1))
    gather = message((1, "table"), (1, "input_ids"), (2, "states"), (4, "Gather"))
    ends = [(11, tensor("input_ids", integers)), (12, tensor("states", floats))]
    graph = message((1, gather), (2, "toy"), (5, table), *ends)
    return message((1, 8), (7, graph), (8, message((2, 13))))


def word_tokenizer(words):
    vocabulary = {word: number for number, word in enumerate(words)}
    return {
        "version": "1.0",
        "added_tokens": [],
        "pre_tokenizer": {"type": "Whitespace"},
        "model": {"type": "WordLevel", "vocab": vocabulary, "unk_token": "[UNK]"},
    }
