"""Pretrained encoders, on tiny random models in local folders, and in tables."""

import json
import multiprocessing
import re
import shutil
import socket
import subprocess
import sys
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import pytest
import torch

from pu_bench.columns.features import Featurizer
from pu_bench.data.preprocessing import Preprocessor
from pu_bench.data.pretrained import Pretrained, files, inputs, networks
from pu_bench.data.pretrained.cache import Cache
from pu_bench.errors import InputError

WORDS = ["good", "bad", "the", "film", "was", "long", "very", "short"]
TEXTS = ["good film", "the film was very very long", "", "bad", "good film"]
SHAPE = (3, 8, 8)
PIXELS = np.random.default_rng(0).integers(0, 256, (5, 192), dtype=np.uint8)
TINY = {"hidden_size": 16, "num_hidden_layers": 1, "num_attention_heads": 2}


@pytest.fixture(scope="module")
def models(tmp_path_factory):
    pytest.importorskip("sentence_transformers")
    transformers, timm = pytest.importorskip("transformers"), pytest.importorskip("timm")
    folder = tmp_path_factory.mktemp("models")
    torch.manual_seed(0)
    tokens = ["[PAD]", "[UNK]", "[CLS]", "[SEP]", "[MASK]", *WORDS]
    config = transformers.BertConfig(vocab_size=len(tokens), intermediate_size=16, **TINY)
    transformers.BertModel(config).save_pretrained(folder / "bert")
    (folder / "bert/vocab.txt").write_text("\n".join(tokens))
    config = transformers.ViTConfig(image_size=8, patch_size=4, intermediate_size=16, **TINY)
    transformers.ViTForImageClassification(config).save_pretrained(folder / "vit")
    own = {"size": 8, "image_mean": [0.2, 0.4, 0.6], "image_std": [0.1, 0.2, 0.3]}
    (folder / "vit/preprocessor_config.json").write_text(json.dumps(own))
    timm.models.save_for_hf(
        timm.create_model("test_resnet"), folder / "timm", safe_serialization=True
    )
    return folder


@pytest.fixture(autouse=True)
def _own_cache(tmp_path, monkeypatch):
    monkeypatch.setenv("PU_BENCH_CACHE", str(tmp_path / "cache"))


@pytest.fixture
def bert(models, tmp_path):
    """A copy that a test may change."""
    return shutil.copytree(models / "bert", tmp_path / "bert")


@pytest.fixture
def computed(monkeypatch):
    """The texts that have reached a network."""
    seen, real = [], networks.text_vectors

    def spy(folder, texts, device):
        seen.extend(texts)
        return real(folder, texts, device)

    monkeypatch.setattr(networks, "text_vectors", spy)
    return seen


def amend(path, **changes):
    path.parent.mkdir(exist_ok=True)
    path.write_text(json.dumps((json.loads(path.read_text()) if path.exists() else {}) | changes))


def token_vectors(folder, text):
    """Of one text alone, so with no padding."""
    from transformers import AutoModel, AutoTokenizer

    tokens = AutoTokenizer.from_pretrained(folder)(text, return_tensors="pt")
    return AutoModel.from_pretrained(folder)(**tokens).last_hidden_state[0].detach().numpy()


def test_a_text_is_the_mean_of_its_tokens_whatever_its_batch(bert):
    state = torch.get_rng_state()
    vectors = Pretrained(str(bert)).embed(TEXTS)
    assert torch.equal(state, torch.get_rng_state())
    assert vectors.dtype == np.float32
    expected = [token_vectors(bert, text).mean(axis=0) for text in TEXTS]
    np.testing.assert_allclose(vectors, expected, atol=1e-5)


def sentence_model(bert, pooling="mean", **options):
    """A sentence-transformers model with every usual module."""
    from sentence_transformers import SentenceTransformer
    from sentence_transformers.sentence_transformer import modules

    steps = [
        modules.Transformer(str(bert), max_seq_length=6),
        modules.Pooling(16, pooling),
        modules.Dense(16, 4),
        modules.Normalize(),
    ]
    return SentenceTransformer(modules=steps, device="cpu", **options)


@pytest.mark.parametrize("pooling", ["cls", "max", "lasttoken"])
def test_a_sentence_model_gives_its_librarys_vectors(bert, tmp_path, pooling):
    model = sentence_model(bert, pooling)
    model.save(str(tmp_path / "sentence"), create_model_card=False)
    found = Pretrained(str(tmp_path / "sentence")).embed(TEXTS)
    np.testing.assert_allclose(found, model.encode(TEXTS), atol=1e-5)


def test_the_hash_covers_dense_layers_and_a_default_prompt_but_no_versions(bert, tmp_path):
    folder = tmp_path / "sentence"
    sentence_model(bert).save(str(folder), create_model_card=False)
    encoder = Pretrained(str(folder))
    plain, first = encoder.embed(["very bad"]), encoder.content_hash()
    amend(folder / files.PROMPTS, __version__={})
    assert encoder.content_hash() == first
    amend(folder / files.PROMPTS, prompts={"query": "very "}, default_prompt_name="query")
    np.testing.assert_allclose(encoder.embed(["bad"]), plain, atol=1e-5)
    second = encoder.content_hash()
    amend(folder / "2_Dense/config.json", activation_function="torch.nn.ReLU")
    assert len({first, second, encoder.content_hash()}) == 3


@pytest.mark.parametrize(
    ("name", "processor", "settings"),
    [
        ("EfficientNet", "EfficientNet", {"width_coefficient": 0.1, "hidden_dim": 128}),
        ("MobileViT", "MobileViT", {"hidden_sizes": [8, 8, 8], "neck_hidden_sizes": [8] * 7}),
        ("ViTMAE", "ViT", {"image_size": 32, "intermediate_size": 16, **TINY}),
    ],
)
def test_an_image_reaches_a_model_as_its_processor_gives_it(tmp_path, name, processor, settings):
    transformers = pytest.importorskip("transformers")
    config = getattr(transformers, f"{name}Config")(**settings)
    getattr(transformers, f"{name}Model")(config).save_pretrained(tmp_path)
    side = {"height": 32, "width": 32}
    own = getattr(transformers, f"{processor}ImageProcessor")(size=side, do_center_crop=False)
    own.save_pretrained(tmp_path)
    images = np.random.default_rng(0).integers(0, 256, (2, 3, 32, 32), dtype=np.uint8)
    expected = own(torch.tensor(images), do_resize=False, return_tensors="pt")["pixel_values"]
    seen, state = [], torch.get_rng_state()

    def spy(module, inputs):
        if isinstance(module, torch.nn.Conv2d | torch.nn.ZeroPad2d):
            seen.append(inputs[0])

    with torch.nn.modules.module.register_module_forward_pre_hook(spy):
        found = Pretrained(str(tmp_path)).embed(images, (3, 32, 32))
    torch.testing.assert_close(seen[0], expected, atol=1e-4, rtol=0)
    assert torch.equal(state, torch.get_rng_state())
    ((_, again),) = networks.image_vectors(tmp_path, list(images), None, "cpu")
    np.testing.assert_allclose(again, found, atol=1e-5)


def test_clip_takes_images_and_texts_and_never_opens_a_text_as_an_image(tmp_path):
    from PIL import Image

    transformers, folder = pytest.importorskip("transformers"), tmp_path / "clip"
    tower = {"intermediate_size": 16, **TINY}
    config = transformers.CLIPConfig(
        text_config={"vocab_size": 3, "bos_token_id": 0, "eos_token_id": 1, **tower},
        vision_config={"image_size": 8, "patch_size": 4, **tower},
    )
    transformers.CLIPModel(config).save_pretrained(folder)
    vocabulary = {"<|startoftext|>": 0, "<|endoftext|>": 1, "a</w>": 2}
    transformers.CLIPProcessor(
        transformers.CLIPImageProcessor(size={"shortest_edge": 8}, crop_size=8),
        transformers.CLIPTokenizer(vocabulary, []),
    ).save_pretrained(folder)
    clip = Pretrained(str(folder))
    assert clip.embed(PIXELS, SHAPE).shape == (5, 16)
    Image.new("RGB", (8, 8)).save(tmp_path / "a.png")
    there, absent = (clip.embed([str(tmp_path / name)]) for name in ("a.png", "b.png"))
    np.testing.assert_allclose(there, absent, atol=1e-5)


def test_images_get_the_models_normalisation_and_never_an_untrained_pooler(models):
    from transformers import ViTForImageClassification

    mean, std = torch.tensor([[0.2, 0.4, 0.6], [0.1, 0.2, 0.3]])[..., None, None]
    x = (torch.tensor(PIXELS).reshape(-1, *SHAPE) / 255 - mean) / std
    states = ViTForImageClassification.from_pretrained(models / "vit").vit(x).last_hidden_state
    found = Pretrained(str(models / "vit")).embed(PIXELS, SHAPE)
    np.testing.assert_allclose(found, states[:, 0].detach(), atol=1e-4)


@pytest.mark.parametrize("name", ["vit", "timm"])
def test_grey_is_three_equal_colours_and_size_matters(models, name):
    small, large = (Pretrained(str(models / name), size) for size in (16, 32))
    grey = small.embed(PIXELS[:, :64], (1, 8, 8))
    np.testing.assert_allclose(grey, small.embed(np.tile(PIXELS[:, :64], 3), SHAPE), atol=1e-5)
    assert not np.allclose(grey, large.embed(PIXELS[:, :64], (1, 8, 8)))


def test_a_whole_array_has_one_range():
    for white in (1, 16, 255):
        rows = np.array([[0, 0.25, 1], [0, 0, 0.04]]) * white
        found = inputs.images(rows, (1, 1, 3), inputs.white_of(rows)).reshape(2, 3)
        assert found.tolist() == [[0, 64, 255], [0, 0, 10]]
    assert inputs.images(np.uint8([[0, 1, 1]]), (1, 1, 3), None).max() == 1
    assert inputs.images([[0, 3.0, 12.0]], (1, 1, 3), None).max() == 12  # dark, and left so


def test_a_dark_image_is_read_in_the_range_of_the_training_images(models):
    encoder, dark = Pretrained(str(models / "vit")), PIXELS[:1] // 20
    fitted = Preprocessor.of(PIXELS.astype(float), "auto", encoder, SHAPE)
    np.testing.assert_array_equal(fitted.transform(dark.astype(float)), fitted.transform(dark))
    with pytest.raises(InputError, match="from 0 to 1, and these include 12"):
        Preprocessor.of(PIXELS / 255, "auto", encoder, SHAPE).transform(dark.astype(float))


@pytest.mark.parametrize(
    ("name", "X", "shape", "message"),
    [
        ("bert", PIXELS, SHAPE, "rows are images, and .* has no preprocessor_config"),
        ("timm", TEXTS, None, "rows are texts, and .* has no tokenizer"),
        ("bert", PIXELS, None, "neither"),
        ("vit", PIXELS, (3, 4, 4), "holds no images of shape"),
        ("vit", PIXELS, (8, 8, 3), "1 or 3 colours"),
        ("vit", PIXELS - 300.0, SHAPE, "these include -"),
        ("vit", PIXELS * np.nan, SHAPE, "these include nan"),
        ("absent", TEXTS, None, "no such folder"),
        ("", TEXTS, None, "has no config.json"),
    ],
)
def test_bad_input_gets_one_line(models, name, X, shape, message):
    with pytest.raises(InputError, match=rf"^.*{message}.*\Z"):
        Pretrained(str(models / name)).embed(X, shape)


def test_weights_that_are_cut_short_or_lack_a_layer_are_refused(bert):
    amend(bert / "config.json", num_hidden_layers=2)
    with pytest.raises(InputError, match="its weights lack"):
        Pretrained(str(bert)).embed(TEXTS)
    weights = bert / "model.safetensors"
    weights.write_bytes(weights.read_bytes()[:-100])
    with pytest.raises(InputError, match=r"^cannot use the encoder .*\Z"):
        Pretrained(str(bert)).embed(TEXTS)


def test_each_row_is_computed_once_for_each_content_of_the_model(bert, computed, capsys):
    first = Pretrained(str(bert)).embed(TEXTS)
    assert " 4/4 after" in capsys.readouterr().out
    moved = Pretrained(str(bert.rename(bert.with_name("moved"))))
    np.testing.assert_array_equal(moved.embed(TEXTS[::-2]), first[::-2])
    assert capsys.readouterr() == ("", "")
    moved.embed(["short", "bad"])
    assert computed == [*TEXTS[:4], "short"]
    Path(moved.name, "vocab.txt").write_text(Path(moved.name, "vocab.txt").read_text() + "\nnew")
    moved.embed(["bad"])
    assert computed[5:] == ["bad"]


def test_cached_rows_need_no_heavy_import(bert):
    Pretrained(str(bert)).embed(TEXTS)
    code = (
        "import sys; from pu_bench.data.pretrained import Pretrained;"
        f"Pretrained({str(bert)!r}).embed(['bad']);"
        "print(*{'torch', 'transformers', 'pandas', 'huggingface_hub'} & set(sys.modules), end='')"
    )
    done = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True)
    assert (done.returncode, done.stdout, done.stderr) == (0, "", "")


@pytest.mark.filterwarnings("error")
def test_a_cache_cut_short_or_damaged_gives_no_wrong_vector_and_is_named():
    rng = np.random.default_rng(0)
    vectors = {rng.bytes(32): rng.random(100, np.float32) for _ in range(30)}
    cache, keys = Cache("model"), list(vectors)
    cache.write(vectors)
    whole, errors = cache.path.read_bytes(), []
    for at in [*range(120), *range(3900, 4096), *range(4096, len(whole), 211)]:
        for damaged in (whole[:at], whole[:at] + b"\xff" + whole[at + 1 :]):
            cache.path.write_bytes(damaged)
            try:
                found = cache.read(keys)
            except InputError as error:
                errors.append(str(error))
            else:
                assert all((vector == vectors[key]).all() for key, vector in found.items())
    assert len(errors) > 300
    assert all(error.endswith(f"delete {cache.path}") for error in errors)


def test_an_unwritable_cache_warns_and_rows_are_still_computed_once(bert, computed, tmp_path):
    (tmp_path / "cache").write_text("a file, where the folder should be")
    with pytest.warns(UserWarning, match="not cached.*PU_BENCH_CACHE"):
        first = Pretrained(str(bert)).embed(TEXTS)
    np.testing.assert_array_equal(Pretrained(str(bert)).embed(TEXTS), first)
    assert len(computed) == 4


@pytest.mark.skipif(sys.platform != "linux", reason="it forks")
def test_processes_write_side_by_side():
    batches = [{bytes([n, i]): np.full(400, n + i, "f4") for i in range(20)} for n in range(60)]
    with ProcessPoolExecutor(3, multiprocessing.get_context("fork")) as pool:
        list(pool.map(Cache("model").write, batches))
    found = Cache("model").read([key for batch in batches for key in batch])
    assert len(found) == 1200
    assert all((vector == sum(key)).all() for key, vector in found.items())


def test_code_that_a_config_names_is_not_run(bert, tmp_path):
    (bert / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    own = {"AutoConfig": "own.Config", "AutoModel": "own.Model"}
    amend(bert / "config.json", auto_map=own, attn_implementation="some/kernel")
    amend(bert / "tokenizer_config.json", auto_map={"AutoTokenizer": ["own.Tokenizer", None]})
    assert Pretrained(str(bert)).embed(TEXTS).shape == (5, 16)
    amend(bert / "config.json", model_type="own")
    with pytest.raises(InputError, match="needs code from its own folder"):
        Pretrained(str(bert)).embed(TEXTS)
    assert not (tmp_path / "ran").exists()


def test_a_sentence_models_own_module_kernel_and_template_are_not_run(bert, tmp_path):
    folder, model = tmp_path / "sentence", sentence_model(bert)
    model.save(str(folder), create_model_card=False)
    asked = {"use_kernels": True, "attn_implementation": "some/kernel", "trust_remote_code": True}
    amend(folder / "sentence_bert_config.json", model_kwargs=asked)
    found = Pretrained(str(folder)).embed(TEXTS)
    np.testing.assert_allclose(found, model.encode(TEXTS), atol=1e-5)

    (bert / "chat_template.jinja").write_text("{{ raise_exception('ran') }}")
    assert Pretrained(str(bert)).embed(TEXTS).shape == (5, 16)

    (folder / "own.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    (folder / "modules.json").write_text('[{"name": "0", "path": "", "type": "own.Module"}]')
    with pytest.raises(InputError, match="not part of Sentence Transformers"):
        Pretrained(str(folder)).embed(TEXTS)
    assert not (tmp_path / "ran").exists()


@pytest.mark.parametrize(("name", "rows"), [("bert", [TEXTS]), ("timm", [PIXELS, SHAPE])])
def test_code_in_pickled_weights_is_not_run(models, tmp_path, name, rows):
    class Touch:
        def __reduce__(self):
            return open, (str(tmp_path / "ran"), "w")

    folder = shutil.copytree(models / name, tmp_path / name)
    (folder / "model.safetensors").unlink()
    torch.save({"weight": Touch()}, folder / "pytorch_model.bin")
    with pytest.raises(InputError, match=r"hold code|weights_only=True blocked"):
        Pretrained(str(folder)).embed(*rows)
    assert not (tmp_path / "ran").exists()


def test_a_missing_extra_is_named(bert, monkeypatch):
    for module in files.EXTRA:
        monkeypatch.setitem(sys.modules, module, None)
    for name in (str(bert), "some/model"):
        with pytest.raises(InputError, match=r"pip install 'pu-bench\[encoders\]'$"):
            Pretrained(name).embed(TEXTS)


def test_with_no_connection_a_downloaded_model_works_and_another_gets_one_line(bert, monkeypatch):
    from huggingface_hub import HfApi

    with monkeypatch.context() as online:
        online.setattr(files, "_download", lambda name: bert)
        Pretrained("some/bert").content_hash()
    with socket.socket() as closed:  # bound, so that the port is ours, and not listening
        closed.bind(("127.0.0.1", 0))
        hub = HfApi(f"http://127.0.0.1:{closed.getsockname()[1]}", token=False)
        monkeypatch.setattr("huggingface_hub.model_info", hub.model_info)
        assert Pretrained("some/bert").content_hash() == Pretrained(str(bert)).content_hash()
        with pytest.raises(InputError, match=r"^cannot fetch the encoder some/other .*folder\Z"):
            Pretrained("some/other").content_hash()


@pytest.fixture
def reviews():
    """Half of the reviews that say "good" are marked."""
    import pandas as pd

    rng, is_good = np.random.default_rng(0), np.arange(200) < 80
    texts = [" ".join([WORDS[1 - good], *rng.choice(WORDS[2:], 4)]) for good in is_good]
    marked = is_good & (np.arange(200) % 2 == 0)
    return pd.DataFrame({"review": texts, "price": rng.random(200), "marked": marked})


def test_a_text_column_varies_as_much_as_a_number(bert, reviews):
    table = reviews[["review", "price"]]
    encoder = Featurizer.of(table, Pretrained(str(bert)))
    variances = np.bincount(encoder.sources, encoder.transform(table).var(axis=0))
    assert np.bincount(encoder.sources).tolist() == [16, 1]
    np.testing.assert_allclose(variances, [1, 1], rtol=1e-4)
    with pytest.raises(InputError, match="none was read as text"):
        Featurizer.of(reviews[["price"]], Pretrained(str(bert)))


def test_fit_and_predict_use_the_encoder_until_its_files_change(
    bert, reviews, cli, store, monkeypatch, capsys
):
    import pandas as pd

    from pu_bench import fit_table

    how = {"method": "weighted_logistic", "log": False, "progress": False}
    found = fit_table(reviews, "marked", encoder=bert, **how)
    assert [text.strip() for text in capsys.readouterr()] == ["", ""]
    reviews.to_csv("a.csv", index=False)
    assert (
        cli("fit a.csv --label marked --method weighted_logistic --encoder bert --out m").code == 0
    )
    assert json.loads(Path("m/model.json").read_text())["encoder"]["name"] == str(bert)
    assert store.backend.search("")[0].data.params["encoder"] == str(bert)

    monkeypatch.chdir("m")
    monkeypatch.setenv("PU_BENCH_CACHE", "another")
    assert cli("predict . ../a.csv --out s.csv").code == 0
    scores = pd.read_csv("s.csv")["pu_probability"]
    np.testing.assert_allclose(scores, found.predict(reviews)["pu_probability"], atol=1e-3)
    assert scores[:80].mean() > scores[80:].mean() + 0.4
    amend(bert / "config.json", hidden_act="relu")
    assert "have changed since this model was fitted" in cli("predict . ../a.csv --out t.csv").err


@pytest.mark.slow
def test_the_real_minilm_and_resnet_know_meanings_and_digits(models):
    from sentence_transformers import SentenceTransformer
    from sklearn.datasets import load_digits
    from sklearn.linear_model import RidgeClassifier

    from pu_bench.api.tables import _pretrained

    try:
        minilm, resnet = _pretrained("minilm"), _pretrained("resnet18")
    except InputError as error:
        if "cannot fetch" not in str(error):
            raise
        pytest.skip(str(error))
    dog, puppy, tax = minilm.embed(["A dog barks.", "The puppy is yapping.", "A tax rises."])
    assert dog @ dog == pytest.approx(1, abs=1e-4)
    assert re.fullmatch("[0-9a-f]{40}", minilm.revision())
    theirs = SentenceTransformer(minilm.name, revision=minilm.revision()).encode("A dog barks.")
    np.testing.assert_allclose(dog, theirs, atol=1e-5)
    assert dog @ puppy > dog @ tax + 0.3
    X, y = load_digits(return_X_y=True)
    vectors = Pretrained(resnet.name, 64).embed(X[:200] / 16, (1, 8, 8))
    assert RidgeClassifier(30).fit(vectors[:150], y[:150]).score(vectors[150:], y[150:200]) > 0.8


@pytest.mark.cuda
@pytest.mark.skipif(not torch.cuda.is_available(), reason="torch finds no GPU")
@pytest.mark.parametrize("name", ["bert", "vit", "timm"])
def test_a_gpu_gives_the_cpus_vectors(models, tmp_path, monkeypatch, name):
    rows, found = [TEXTS] if name == "bert" else [PIXELS, SHAPE], []
    for device in ("cpu", "auto"):
        monkeypatch.setenv("PU_BENCH_CACHE", str(tmp_path / device))
        torch.cuda.reset_peak_memory_stats()
        before = torch.cuda.memory_allocated()
        found.append(Pretrained(str(models / name), 16, device).embed(*rows))
        assert (torch.cuda.max_memory_allocated() > before) == (device == "auto")
    np.testing.assert_allclose(*found, atol=1e-4)


def test_a_model_that_was_fitted_on_other_vectors_is_refused(bert):
    assert len(Pretrained(str(bert), outdated=["bert images"]).embed(["good"])) == 1
    with pytest.raises(InputError, match="gave other vectors when this model was fitted"):
        Pretrained(str(bert), outdated=["bert texts"]).embed(["good"])
