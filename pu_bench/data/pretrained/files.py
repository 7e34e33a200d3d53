"""Where a model's files are, and what they say. Nothing here loads the model."""

import hashlib
import json
import re
from contextlib import suppress
from functools import cache
from pathlib import Path, PurePosixPath
from typing import Any

from pu_bench.data.pretrained.cache import embeddings_folder
from pu_bench.errors import InputError

EXTRA = ("huggingface_hub", "sentence_transformers", "timm", "transformers")
INSTALL = "pretrained encoders need an extra: pip install 'pu-bench[encoders]'"

VOCABULARIES = ("tokenizer.json", "vocab.*", "*.model")
PROCESSORS = ("preprocessor_config.json", "processor_config.json")
PROMPTS = "config_sentence_transformers.json"
# Saved models hold a hash of these files. A new pattern locks out those whose encoder has such a file.
SETTINGS = (
    *VOCABULARIES,
    *PROCESSORS,
    PROMPTS,
    "added_tokens.json",
    "config.json",
    "merges.txt",
    "modules.json",
    "sentence_bert_config.json",
    "special_tokens_map.json",
    "tokenizer_config.json",
    "*_Pooling/config.json",
    "*_Dense/config.json",
    "*_Dense/*.safetensors",
    "*_Dense/*.bin",
)
SAFETENSORS = ("model.safetensors", "model-*.safetensors", "model.safetensors.index.json")
PICKLES = ("pytorch_model.bin", "pytorch_model-*.bin", "pytorch_model.bin.index.json")


def is_folder(name: str) -> bool:
    """Whether `name` is a path, and not a name on Hugging Face."""
    return not re.fullmatch(r"(\w[\w.-]*/)?\w[\w.-]*", name) or Path(name).is_dir()


def folder_of(name: str) -> Path:
    """The model's folder on this machine. A model on Hugging Face is fetched the first time."""
    folder = Path(name).expanduser().resolve() if is_folder(name) else _fetched(name)
    if not folder.is_dir():
        raise InputError(f"cannot find the encoder {name}: there is no such folder")
    if not (folder / "config.json").is_file():
        raise InputError(f"the encoder {name} has no config.json")
    if not _matching(_names_in(folder), SAFETENSORS + PICKLES):
        raise InputError(f"the encoder {name} has no model.safetensors or pytorch_model.bin")
    return folder


def content_hash(folder: Path) -> str:
    """A hash of the names and contents of the model's weights and settings."""
    digest = hashlib.sha256()
    for name in _needed(_names_in(folder)):
        if name == PROMPTS and not _changes_vectors(read_json(folder / name)):
            continue
        try:
            now = (folder / name).stat()
            content = _file_hash(folder / name, now.st_size, now.st_mtime_ns, now.st_ctime_ns)
        except OSError as error:
            raise InputError(f"cannot read {folder / name}: {error.strerror}") from error
        digest.update(name.encode() + content)
    return digest.hexdigest()


def read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise InputError(f"{path} is not valid JSON: {error}") from error


def takes(folder: Path, kind: str) -> bool:
    """Whether the model takes "texts", or "images". Some, such as CLIP, take both."""
    if kind == "texts":
        return bool(_matching(_names_in(folder), VOCABULARIES))
    return is_timm(folder) or bool(_matching(_names_in(folder), PROCESSORS))


def is_timm(folder: Path) -> bool:
    return "pretrained_cfg" in read_json(folder / "config.json")


def first_sentence(error: Exception) -> str:
    return re.split(r"\. |\n", str(error).strip())[0].rstrip(". ") or type(error).__name__


def _changes_vectors(prompts: dict[str, Any]) -> bool:
    """Whether the file `PROMPTS` matters. Mostly it names only the versions that wrote it."""
    return bool(prompts.get("default_prompt_name") or prompts.get("truncate_dim"))


@cache
def _file_hash(path: Path, *signs_of_change: int) -> bytes:
    with path.open("rb") as file:
        return hashlib.file_digest(file, "sha256").digest()


def _names_in(folder: Path) -> list[str]:
    paths = (*folder.glob("*"), *folder.glob("*_*/*"))
    return [path.relative_to(folder).as_posix() for path in paths if path.is_file()]


def _matching(names: list[str], patterns: tuple[str, ...]) -> list[str]:
    """The names that fit a pattern, in which * does not reach into a subfolder."""
    return [
        name for name in names if any(PurePosixPath("/", name).match(f"/{p}") for p in patterns)
    ]


def _needed(names: list[str]) -> list[str]:
    """Settings, and weights in the format that the libraries load. Never a model's Python files."""
    weights = _matching(names, SAFETENSORS) or _matching(names, PICKLES)
    return sorted(_matching(names, SETTINGS) + weights)


def _fetched(name: str) -> Path:
    """The folder of a model from Hugging Face.

    A finished download leaves a note of its revision's folder. So later runs need no network, and
    keep to that revision.
    """
    note = embeddings_folder() / f"{name.replace('/', '--')}.json"
    with suppress(OSError, ValueError, KeyError, TypeError):
        noted = json.loads(note.read_bytes())
        if all(Path(noted["folder"], file).is_file() for file in noted["files"]):
            return Path(noted["folder"])
    folder = _download(name)
    with suppress(OSError):  # the cache of vectors warns of a folder that cannot be written
        note.parent.mkdir(parents=True, exist_ok=True)
        note.write_text(json.dumps({"folder": str(folder), "files": _needed(_names_in(folder))}))
    return folder


@cache
def _download(name: str) -> Path:
    """Fetch the model's weights and settings into Hugging Face's cache, and return their folder."""
    try:
        import huggingface_hub as hub
    except ImportError as error:
        raise InputError(INSTALL) from error
    try:
        listed = hub.model_info(name, timeout=15).siblings or []  # one try, where others retry
        needed = _needed([file.rfilename for file in listed])
        return Path(hub.snapshot_download(name, allow_patterns=needed))
    except Exception as error:  # the hub's errors, and those of whichever HTTP client it uses
        raise InputError(
            f"cannot fetch the encoder {name} from Hugging Face ({first_sentence(error)}); "
            "check the name and the connection, or give the model's folder"
        ) from error
