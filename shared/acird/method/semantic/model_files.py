"""Find an ONNX sentence-embedding model, and read how it is meant to be used."""

import hashlib
import json
from collections.abc import Callable
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from acird.errors import AcirdError

_WEIGHTS = ("onnx/model_quantized.onnx", "onnx/model.onnx", "model_quantized.onnx", "model.onnx")
# Most sentence models are trained on no more, and time grows faster than length. A chosen bound.
_MOST_TOKENS = 128
# The weights are told apart by three samples of this size, which is quicker than reading them all.
_SAMPLED_BYTES = 2**20


@dataclass(frozen=True)
class ModelFiles:
    weights: Path
    tokenizer: Path
    pooling: str
    query_prefix: str
    page_prefix: str
    most_tokens: int

    @property
    def identity(self) -> str:
        """A digest that is the same for the same model, wherever it is kept."""
        digest = hashlib.sha256(repr((self.pooling, self.page_prefix, self.most_tokens)).encode())
        with self.weights.open("rb") as weights:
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
        find = partial(_on_hub, name)
    weights = next(filter(None, map(find, _WEIGHTS)), None)
    tokenizer = find("tokenizer.json")
    if not (weights and tokenizer):
        raise AcirdError(
            f"ACIRD_EMBEDDING_MODEL: {name} has no ONNX weights or no tokenizer.json; "
            "choose an ONNX model, such as Xenova/all-MiniLM-L6-v2"
        )

    def config(file: str) -> Any:
        return json.loads(path.read_bytes()) if (path := find(file)) else {}

    # ONNX copies often leave these settings out, and then the model's family tells them.
    family = f"{name} {config('config.json').get('_name_or_path', '')}".lower()
    prompts = config("config_sentence_transformers.json").get("prompts") or {}
    if not any(prompts.values()):
        prompts = {"query": "query: ", "passage": "passage: "} if "e5-" in family else {}
    usual_pooling = "cls" if "bge-" in family else "mean"
    most_tokens = config("sentence_bert_config.json").get("max_seq_length") or _MOST_TOKENS
    return ModelFiles(
        weights=weights,
        tokenizer=tokenizer,
        pooling=_pooling(config("1_Pooling/config.json")) or usual_pooling,
        query_prefix=prompts.get("query", ""),
        page_prefix=prompts.get("passage") or prompts.get("document", ""),
        most_tokens=min(most_tokens, _MOST_TOKENS),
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


def _on_hub(name: str, file: str) -> Path | None:
    """Find a model's file in the hub's local cache, and download only what that knows nothing of."""
    import huggingface_hub as hub

    try:
        if (cached := hub.try_to_load_from_cache(name, file)) is not None:
            return Path(cached) if isinstance(cached, str) else None
        was_downloaded = isinstance(hub.try_to_load_from_cache(name, "tokenizer.json"), str)
        if was_downloaded and file not in _WEIGHTS:
            return None
        return Path(hub.hf_hub_download(name, file))
    except hub.errors.RemoteEntryNotFoundError:
        return None
    except (OSError, ValueError, hub.errors.HfHubHTTPError) as error:
        raise AcirdError(
            f"ACIRD_EMBEDDING_MODEL: {name} is not a folder, and could not be downloaded from "
            f"huggingface.co ({type(error).__name__}); check the name, or unset it"
        ) from None
