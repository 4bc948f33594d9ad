"""Find an ONNX sentence-embedding model, and read how it is meant to be used."""

import hashlib
import json
import logging
import mmap
import re
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path, PurePosixPath
from typing import Any

from acird.errors import AcirdError

# Raising this has every page embedded again.
IDENTITY_VERSION = 3
_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
# Most sentence models are trained on no more, and time grows faster than length. A chosen bound.
_MOST_TOKENS = 256
# The weights are told apart by three samples of this size, which is quicker than reading them all.
_SAMPLED_BYTES = 2**20
_TOKENIZER = "tokenizer.json"
_SETTINGS = (
    "config.json",
    "config_sentence_transformers.json",
    "sentence_bert_config.json",
    "1_Pooling/config.json",
)
# In onnx.proto, a tensor's `external_data` entry: the key "location", then its value's length.
_DATA_LOCATION = re.compile(rb"\x0a\x08location\x12([\x01-\x7f])")
_log = logging.getLogger(__name__)


@dataclass(frozen=True)
class ModelFiles:
    weights: Path
    data_files: list[Path]
    tokenizer: Path
    pooling: str
    query_prefix: str
    page_prefix: str
    most_tokens: int

    @property
    def identity(self) -> str:
        """A digest that is the same for the same model, wherever it is kept."""
        usage = (IDENTITY_VERSION, self.pooling, self.page_prefix, self.most_tokens)
        digest = hashlib.sha256(repr(usage).encode())
        for path in (self.weights, *self.data_files):
            with path.open("rb") as weights:
                size = weights.seek(0, 2)
                for start in (0, size // 2, max(0, size - _SAMPLED_BYTES)):
                    weights.seek(start)
                    digest.update(weights.read(_SAMPLED_BYTES))
        return digest.hexdigest()[:16]


def find_model(name: str) -> ModelFiles:
    """Find a model in the folder `name`, or else on the hub."""
    folder = Path(name).expanduser()
    find: Callable[[str], Path | None] = partial(_in_folder, folder)
    if not folder.is_dir():
        find = _Hub(name).find
    weights, *data_files = _find_weights(name, find)
    configs = {file: json.loads(path.read_bytes()) for file in _SETTINGS if (path := find(file))}
    # The tokenizer comes last, so that a cache that has it is not one whose download broke off.
    if not (tokenizer := find(_TOKENIZER)):
        raise _lacks(name, _TOKENIZER)

    def config(file: str) -> Any:
        return configs.get(file, {})

    # ONNX copies often leave these settings out, and then the model's family tells them.
    family = f"{name} {config('config.json').get('_name_or_path', '')}".lower()
    prompts = config("config_sentence_transformers.json").get("prompts") or {}
    if not any(prompts.values()):
        prompts = {"query": "query: ", "passage": "passage: "} if "e5-" in family else {}
    usual_pooling = "cls" if "bge-" in family else "mean"
    most_tokens = config("sentence_bert_config.json").get("max_seq_length") or _MOST_TOKENS
    return ModelFiles(
        weights=weights,
        data_files=data_files,
        tokenizer=tokenizer,
        pooling=_pooling(config("1_Pooling/config.json")) or usual_pooling,
        query_prefix=prompts.get("query", ""),
        page_prefix=prompts.get("passage") or prompts.get("document", ""),
        most_tokens=min(most_tokens, _MOST_TOKENS),
    )


def _find_weights(name: str, find: Callable[[str], Path | None]) -> list[Path]:
    """The ONNX graph, and then the files of its tensors."""
    for file in _WEIGHTS:
        if graph := find(file):
            found = [graph]
            for data_file in _data_files(graph):
                if not (path := find(str(PurePosixPath(file).parent / data_file))):
                    raise _lacks(name, data_file)
                found.append(path)
            return found
    raise _lacks(name, "ONNX weights")


def _lacks(name: str, part: str) -> AcirdError:
    return AcirdError(
        "ACIRD_EMBEDDING_MODEL: {0} has no {1}; choose an ONNX model, such as "
        "Xenova/all-MiniLM-L6-v2",
        name,
        part,
    )


def _pooling(config: dict[str, Any]) -> str | None:
    modes = {
        "cls": "cls_token",
        "max": "max_tokens",
        "lasttoken": "lasttoken",
        "mean": "mean_tokens",
    }
    flagged = (mode for mode, flag in modes.items() if config.get(f"pooling_mode_{flag}"))
    return config.get("pooling_mode") or next(flagged, None)


def _in_folder(folder: Path, file: str) -> Path | None:
    return folder / file if (folder / file).is_file() else None


def _data_files(weights: Path) -> list[str]:
    """The files beside an ONNX graph that hold its tensors, as `model.onnx_data` does."""
    if not weights.stat().st_size:
        return []
    with weights.open("rb") as file, mmap.mmap(file.fileno(), 0, access=mmap.ACCESS_READ) as graph:
        names = {
            graph[found.end() : found.end() + ord(found[1])].decode(errors="replace")
            for found in _DATA_LOCATION.finditer(graph)
        }
    return sorted(names)


class _Hub:
    """A model's files on the hub. Only what the local cache knows nothing of is asked for."""

    def __init__(self, name: str) -> None:
        self._name = name
        self._is_out_of_reach = False

    def find(self, file: str) -> Path | None:
        import huggingface_hub as hub

        try:
            if (cached := hub.try_to_load_from_cache(self._name, file)) is not None:
                return Path(cached) if isinstance(cached, str) else None
            return None if self._is_out_of_reach else self._download(file)
        except (OSError, ValueError, hub.errors.HfHubHTTPError) as error:
            raise AcirdError(
                "ACIRD_EMBEDDING_MODEL: {0} is not a folder, and could not be downloaded from "
                "huggingface.co ({1}); check the name, or unset it",
                self._name,
                type(error).__name__,
            ) from None

    def _download(self, file: str) -> Path | None:
        import huggingface_hub as hub

        try:
            return Path(hub.hf_hub_download(self._name, file))
        except hub.errors.RemoteEntryNotFoundError:
            return None
        except hub.errors.LocalEntryNotFoundError as error:
            # A mirror's 404 lacks the header by which the client knows that a file does not exist.
            cause = error.__cause__
            if isinstance(cause, hub.errors.HfHubHTTPError) and cause.response.status_code == 404:
                return None
            if not isinstance(hub.try_to_load_from_cache(self._name, _TOKENIZER), str):
                raise
            # A model that was downloaded keeps working without a network.
            _log.warning("the hub is out of reach, so %s is used as it was cached", self._name)
            self._is_out_of_reach = True
            return None
