"""Load a model with sentence-transformers, transformers or timm, and run it a batch at a time.

Only those libraries' own classes are built, and weights are read as plain numbers.
"""

import inspect
import os
import pickle
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any

import numpy as np
import torch
from torch import Tensor
from torch.nn.functional import interpolate

from pu_bench.data.pretrained.files import is_timm, read_json
from pu_bench.errors import InputError
from pu_bench.precision import repeatable

Batches = Iterator[tuple[np.ndarray, np.ndarray]]  # the rows' positions, and their vectors

# On a CPU, a batch that stays in the processor's cache is the fastest.
TOKENS_A_BATCH = {"cpu": 2048, "cuda": 32_768}
PIXELS_A_BATCH = {"cpu": 8 * 224**2, "cuda": 128 * 224**2}
MOST_TOKENS = 512  # of a text, unless the model's sentence-transformers settings say otherwise
# Without these, a model's settings could name a pickle to run, or a kernel to download and run.
LOADING = {
    "weights_only": True,
    "attn_implementation": "eager",
    "use_kernels": False,
    "kernel_config": None,
    "dtype": torch.float32,
}


def text_vectors(folder: Path, texts: list[str], device: str) -> Batches:
    """Embed texts as sentence-transformers does, which also takes a plain transformers model."""
    os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")  # or each later fork prints a warning
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer.modules import Pooling

    config = _checked_model(folder)[0].config  # or missing weights would be drawn at random
    with _without_side_effects():
        model = SentenceTransformer(
            str(folder),
            device=device,
            local_files_only=True,
            model_kwargs=dict(LOADING),
            processor_kwargs={"chat_template": None},  # which is a program, in Jinja
        )
    if not (folder / "modules.json").is_file():  # a plain transformers model
        positions = getattr(config.get_text_config(), "max_position_embeddings", MOST_TOKENS)
        model.max_seq_length = min(MOST_TOKENS, positions, model.tokenizer.model_max_length)
        if isinstance(model[-1], Pooling):  # CLIP pools for itself
            model[-1] = Pooling(model[0].get_embedding_dimension(), "mean")
    if model.tokenizer.pad_token is None:  # as in GPT-2, which also leaves "" without a token
        model.tokenizer.pad_token = model.tokenizer.eos_token
        texts = [text or model.tokenizer.eos_token for text in texts]
    lengths = [len(tokens) for tokens in model.tokenizer(texts, truncation=True)["input_ids"]]
    order = np.argsort(lengths, kind="stable")[::-1]  # texts of like length need little padding
    while len(order):
        rows, order = np.split(order, [max(1, TOKENS_A_BATCH[device] // lengths[order[0]])])
        # A bare string that looks like an image's address might be opened as one.
        batch = [{"text": texts[at]} for at in rows]
        with _exactly():
            vectors = model.encode(batch, batch_size=len(batch), show_progress_bar=False)
        yield rows, vectors


def image_vectors(folder: Path, images: list[np.ndarray], size: int | None, device: str) -> Batches:
    """Embed images of uint8. The libraries would crop them, so they are resized here."""
    load = _timm if is_timm(folder) else _transformers
    network, side = load(folder, size, device)
    step = max(1, PIXELS_A_BATCH[device] // max(side**2, images[0][0].size))
    for at in range(0, len(images), step):
        x = torch.from_numpy(np.stack(images[at : at + step])).to(device, torch.float32)
        x = interpolate(x, (side, side), mode="bicubic", antialias=True).clamp(0, 255)
        with _exactly():
            vectors = network(x.expand(-1, 3, -1, -1))  # a grey image has three equal colours
        yield np.arange(at, at + len(x)), vectors.cpu().numpy()


# The function from pixels, of 0 to 255, to vectors; and the side of the images that it takes.
ImageNetwork = tuple[Callable[[Tensor], Tensor], int]


def _timm(folder: Path, size: int | None, device: str) -> ImageNetwork:
    import timm
    from torchvision.transforms import Normalize

    is_fixed = read_json(folder / "config.json")["pretrained_cfg"].get("fixed_input_size")
    sized = {"img_size": size} if size and is_fixed else {}
    with _without_side_effects():
        model = timm.create_model(f"local-dir:{folder}", pretrained=True, num_classes=0, **sized)
    model = model.eval().to(device, memory_format=torch.channels_last)
    own = timm.data.resolve_model_data_config(model)
    normalize = Normalize(own["mean"], own["std"])
    return lambda x: model(normalize(x / 255)), size or own["input_size"][-1]


def _transformers(folder: Path, size: int | None, device: str) -> ImageNetwork:
    from transformers import AutoImageProcessor

    model, has_pooler = _checked_model(folder)
    model = getattr(model, "vision_model", model).to(device, memory_format=torch.channels_last)
    model.config.mask_ratio = 0.0  # or a masked autoencoder would hide patches at random
    with _without_side_effects():
        processor = AutoImageProcessor.from_pretrained(folder, trust_remote_code=False)
    sides = processor.crop_size if getattr(processor, "do_center_crop", False) else processor.size
    options = {}
    if "interpolate_pos_encoding" in inspect.signature(model.forward).parameters:
        options["interpolate_pos_encoding"] = True  # so that it takes any size

    def network(x: Tensor) -> Tensor:
        prepared = processor(x, do_resize=False, do_center_crop=False, return_tensors="pt")
        output = model(pixel_values=prepared["pixel_values"].to(device), **options)
        if has_pooler and output.get("pooler_output") is not None:
            return output.pooler_output.flatten(1)
        states = output.last_hidden_state
        return states[:, 0] if states.ndim == 3 else states.mean((2, 3))

    return network, size or min(filter(None, dict(sides).values()))


def _checked_model(folder: Path) -> tuple[Any, bool]:
    """The model without its head, and whether its pooling layer, if it has one, is trained."""
    from transformers import CONFIG_MAPPING, AutoModel

    config = read_json(folder / "config.json")
    if config.get("model_type") not in CONFIG_MAPPING and "auto_map" in config:
        raise InputError("it needs code from its own folder, which pu-bench never runs")
    if "quantization_config" in config:
        raise InputError("it is quantised; give the model with its full weights")
    with _without_side_effects():
        model, report = AutoModel.from_pretrained(
            folder, trust_remote_code=False, output_loading_info=True, **LOADING
        )
    missing = sorted(report["missing_keys"])
    if needed := [key for key in missing if "pooler" not in key]:
        raise InputError(f"its weights lack {needed[0]}")
    return model, not missing


@contextmanager
def _exactly() -> Iterator[None]:
    """Run a model without moving the user's seed, and with all of float32's digits.

    A GPU's vectors share the cache with a CPU's, so they must be as exact.
    """
    with torch.inference_mode(), torch.random.fork_rng(devices=[]), repeatable():
        yield


@contextmanager
def _without_side_effects() -> Iterator[None]:
    """Load a model without moving the user's seed, and without transformers' bars and tables."""
    from transformers.utils import logging

    level, had_bar = logging.get_verbosity(), logging.is_progress_bar_enabled()
    logging.set_verbosity_error()
    logging.disable_progress_bar()
    try:
        with torch.random.fork_rng(devices=[]):
            yield
    except pickle.UnpicklingError as error:
        raise InputError("its weights are damaged or hold code, which is never run") from error
    finally:
        logging.set_verbosity(level)
        if had_bar:
            logging.enable_progress_bar()
