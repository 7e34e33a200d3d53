"""Where a model's files are, and what they say. Nothing here loads the model."""

import hashlib
import json
import re
from contextlib import suppress
from fnmatch import fnmatch
from functools import cache
from pathlib import Path
from typing import Any

from pu_bench.data.pretrained.cache import cache_folder
from pu_bench.errors import InputError

EXTRA = ("huggingface_hub", "safetensors", "timm", "tokenizers", "transformers")
INSTALL = "pretrained encoders need an extra: pip install 'pu-bench[encoders]'"

VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
SETTINGS = (
    *VOCABULARIES,
    "added_tokens.json",
    "config.json",
    "merges.txt",
    "modules.json",
    "preprocessor_config.json",
    "sentence_bert_config.json",
    "special_tokens_map.json",
    "tokenizer_config.json",
    "*_Pooling/config.json",
)
# The first format that a model has is the one that the libraries load.
WEIGHTS = (
    ("model.safetensors", "model-*.safetensors", "model.safetensors.index.json"),
    ("pytorch_model.bin", "pytorch_model-*.bin", "pytorch_model.bin.index.json"),
)


def is_folder(name: str) -> bool:
    """Whether `name` is a path, and not a name on Hugging Face."""
    return not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name) or Path(name).is_dir()


def folder_of(name: str) -> Path:
    """The model's folder on this machine. A model on Hugging Face is fetched the first time."""
    if not is_folder(name):
        folder = _fetched(name)
    elif not (folder := Path(name).expanduser().resolve()).is_dir():
        raise InputError(f"cannot find the encoder {name}: there is no such folder")
    if not (folder / "config.json").is_file():
        raise InputError(f"the encoder {name} has no config.json")
    if not _weights(_names_in(folder)):
        raise InputError(f"the encoder {name} has no model.safetensors or pytorch_model.bin")
    return folder


def content_hash(folder: Path) -> str:
    digest = hashlib.sha256()
    for name in _needed(_names_in(folder)):
        try:
            now = (folder / name).stat()
            content = _file_hash(folder / name, now.st_size, now.st_mtime_ns, now.st_ctime_ns)
        except OSError as error:
            raise InputError(f"cannot read {folder / name}: {error.strerror}") from error
        digest.update(name.encode() + content)
    return digest.hexdigest()


def settings(folder: Path, pattern: str) -> Any:
    """What a JSON file of the model says, or {} if it has none such."""
    for path in sorted(folder.glob(pattern)):
        try:
            return json.loads(path.read_bytes())
        except ValueError as error:
            raise InputError(f"{path} is not valid JSON: {error}") from error
    return {}


def kinds_taken(folder: Path) -> list[str]:
    """Some models, such as CLIP, take both texts and images."""
    config, kinds = settings(folder, "config.json"), []
    if _matching(_names_in(folder), VOCABULARIES):
        kinds.append("texts")
    if "pretrained_cfg" in config or "image_mean" in settings(folder, "preprocessor_config.json"):
        kinds.append("images")
    if not kinds:
        raise InputError(
            f"the encoder in {folder} has neither a tokenizer, for texts, nor image_mean in a "
            "preprocessor_config.json, for images"
        )
    return kinds


def first_sentence(error: Exception) -> str:
    return re.split(r"\. |\n", str(error).strip())[0].rstrip(". ") or type(error).__name__


@cache
def _file_hash(path: Path, *signs_of_change: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _names_in(folder: Path) -> list[str]:
    paths = (*folder.glob("*"), *folder.glob("*_Pooling/*"))
    return [path.relative_to(folder).as_posix() for path in paths if path.is_file()]


def _matching(names: list[str], patterns: tuple[str, ...]) -> list[str]:
    """In a pattern, * does not reach into a subfolder."""
    return [
        name
        for name in names
        if any(fnmatch(name, one) and name.count("/") == one.count("/") for one in patterns)
    ]


def _weights(names: list[str]) -> list[str]:
    return next(filter(None, (_matching(names, patterns) for patterns in WEIGHTS)), [])


def _needed(names: list[str]) -> list[str]:
    """Weights and settings. A model's Python files are never among them."""
    return sorted(_matching(names, SETTINGS) + _weights(names))


_folders: dict[str, Path] = {}  # of the models that this process has fetched


def _fetched(name: str) -> Path:
    """A note is left when a download ends. So later runs need no network, and keep that version."""
    if name in _folders and _folders[name].is_dir():
        return _folders[name]
    note = cache_folder() / f"{name.replace('/', '--')}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        noted = json.loads(note.read_bytes())
        if all(Path(noted["folder"], file).is_file() for file in noted["files"]):
            return Path(noted["folder"])
    folder, is_whole = _download(name)
    if is_whole:
        with suppress(OSError):
            note.parent.mkdir(parents=True, exist_ok=True)
            note.write_text(
                json.dumps({"folder": str(folder), "files": _needed(_names_in(folder))})
            )
    return _folders.setdefault(name, folder)


def _download(name: str) -> tuple[Path, bool]:
    """The folder in Hugging Face's cache, and whether the hub confirmed that it is whole."""
    try:
        import huggingface_hub as hub
    except ImportError as error:
        raise InputError(INSTALL) from error
    try:
        listed = hub.model_info(name, timeout=15).siblings or []  # one try, where others retry
        needed = _needed([file.rfilename for file in listed])
        return Path(hub.snapshot_download(name, allow_patterns=needed)), True
    except Exception as error:  # the hub's errors, and those of whichever HTTP client it uses
        with suppress(ValueError):
            config = hub.try_to_load_from_cache(name, "config.json")
            if isinstance(config, str) and _weights(_names_in(Path(config).parent)):
                return Path(config).parent, False
        raise InputError(
            f"cannot fetch the encoder {name} from Hugging Face ({first_sentence(error)}); "
            "check the name and the connection, or give the model's folder"
        ) from error
