"""Turn text into a vector, on the CPU."""

import re
from functools import cached_property
from importlib.util import find_spec

import numpy as np

from acird.errors import AcirdError
from acird.method.arrays import Array
from acird.method.semantic.model_files import find_model
from acird.method.semantic.passages import passages_of

# The passage with the title counts this many times in a page's embedding. Tuned for search.
_FIRST_PASSAGE_WEIGHT = 3
# Text with this share of unknown tokens cannot be read. Set by judgement.
_MOST_UNKNOWN_SHARE = 0.25
# Words that break into tokens of fewer letters than this are unknown. Set by judgement.
_SPELLED_OUT = 2.5
# Texts with nothing in common. Sketches depend on them: with a change, raise `IDENTITY_VERSION`.
_UNRELATED = (
    "Knead the dough and let it rise overnight",
    "The court rejected the appeal on Tuesday",
    "A comet's tail points away from the sun",
    "Interest rates and the price of bonds",
    "How to install the printer's driver",
    "She scored twice in the second half",
    "Symptoms include a fever and a dry cough",
    "A sonata for violin and piano",
    "Ferries leave the harbour every hour",
    "The dynasty ruled for three centuries",
    "Prune the roses in early spring",
    "Every bounded sequence has a limit point",
    "Wool jackets in all sizes, now on sale",
    "Pupils sit their exams in June",
    "Wolves hunt in packs across the tundra",
    "The bridge rests on steel girders",
)


class Embedder:
    """Embeds pages and queries with an ONNX sentence model.

    Text that the model cannot read, such as Chinese to an English model, gives zeros.
    """

    def __init__(self, name: str) -> None:
        if not all(map(find_spec, ("onnxruntime", "tokenizers", "huggingface_hub"))):
            raise AcirdError(
                'ACIRD_EMBEDDING_MODEL needs the `semantic` extra: run pip install ".[semantic]" '
                "in ACIRD's folder, or unset it"
            )
        import onnxruntime
        import tokenizers

        self._files = find_model(name)
        self.identity = self._files.identity
        options = onnxruntime.SessionOptions()
        # Each worker has a core of its own.
        options.intra_op_num_threads = options.inter_op_num_threads = 1
        try:
            self._session = onnxruntime.InferenceSession(
                self._files.weights, options, ["CPUExecutionProvider"]
            )
            tokenizer = tokenizers.Tokenizer.from_file(self._files.tokenizer)
        except Exception as error:  # neither library has a base class for its errors
            raise AcirdError(
                "ACIRD_EMBEDDING_MODEL: {0} cannot be loaded: {1}", name, error
            ) from None
        self._inputs = {each.name for each in self._session.get_inputs()}
        tokenizer.padding = None
        tokenizer.truncation = tokenizers.Truncation(self._files.most_tokens)
        self._tokenizer = tokenizer.compile()
        self._nothing = np.zeros_like(self._embed("a"))
        self.width = len(self._nothing)

    def embed_page(self, title: str, text: str) -> Array:
        embedding: Array = self.embed_in_parts(title, text)[0]
        return embedding

    def embed_in_parts(self, title: str, text: str) -> Array:
        """A row for the page, and then one for each of its passages if it has several."""
        passages = passages_of(title, text)
        if not self._can_read(" ".join(passages)):
            return self._nothing[None]
        parts = np.array([self._embed(self._files.page_prefix + each) for each in passages])
        if len(parts) == 1:
            return parts
        weights = np.array([_FIRST_PASSAGE_WEIGHT, *[1] * (len(parts) - 1)], np.float32)
        return np.vstack([_unit(weights @ parts), parts])

    def embed_query(self, text: str) -> Array:
        if not self._can_read(text):
            return self._nothing
        return self._embed(self._files.query_prefix + text)

    @cached_property
    def centre(self) -> Array:
        """What all of this model's embeddings share. In some models that is most of each."""
        embeddings = [self._embed(self._files.page_prefix + text) for text in _UNRELATED]
        centre: Array = np.array(embeddings, np.float32).mean(axis=0)
        return centre

    def sketch(self, embedding: Array) -> bytes:
        """A bit for each dimension: whether it lies above the centre. Unread text has no sketch."""
        return np.packbits(embedding > self.centre).tobytes() if embedding.any() else b""

    def knows_words(self, text: str) -> bool:
        """False for text that the model can only spell out, which is near other such text alone."""
        tokens = len(self._tokenizer.encode(text, add_special_tokens=False).ids)
        words = re.findall(r"\w+|\S", text)
        is_in_pieces = tokens > 2 * len(words) and len("".join(words)) < _SPELLED_OUT * tokens
        # Other scripts have few letters to a token at the best of times.
        return not (is_in_pieces and text.isascii())

    def _can_read(self, text: str) -> bool:
        """Whether most of the text is in the model's vocabulary."""
        encoded = self._tokenizer.encode(text, add_special_tokens=False)
        tokens = self._tokenizer.decode_tokens(encoded)
        unknown = sum(token in ("[UNK]", "<unk>") for token in tokens)
        return unknown < _MOST_UNKNOWN_SHARE * len(tokens)

    def _embed(self, text: str) -> Array:
        # One text at a time: in a batch, a quantised model's answer depends on the other texts.
        ids = np.array([self._tokenizer.encode(text).ids], np.int64)
        given = {
            "input_ids": ids,
            "attention_mask": np.ones_like(ids),
            "token_type_ids": np.zeros_like(ids),
        }
        states = self._session.run(None, {name: given[name] for name in self._inputs})[0][0]
        vector = states if states.ndim == 1 else _pooled(states, self._files.pooling)
        return _unit(vector)


def _unit(vector: Array) -> Array:
    unit: Array = (vector / max(float(np.linalg.norm(vector)), 1e-9)).astype(np.float16)
    return unit


def _pooled(states: Array, pooling: str) -> Array:
    ways = {"cls": states[0], "lasttoken": states[-1], "max": states.max(axis=0)}
    pooled: Array = ways.get(pooling, states.mean(axis=0))
    return pooled
