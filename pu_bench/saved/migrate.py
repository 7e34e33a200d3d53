"""Upgrade what earlier releases stored, as it is read. No other code knows that it existed.

`fit`'s model   Formats 1 to 3 are skops files, which name classes by their modules. Format 1 has a
                scikit-learn pipeline for each number and no profile. Format 2 draws in no wild values.
A run's model   Formats 1 and 2 are skops files too.
A run           In format 1 it has no `source` tag, and a pending one has a single curve. Until
                labelling was a group, it has no param `labeling`.
An export       Format 1 holds its runs' skops files.
"""

import io
import json
import re
import zipfile
import zlib
from collections.abc import Callable
from typing import Any

import numpy as np
from scipy import sparse

from pu_bench.saved.names import our_modules, public_name
from pu_bench.saved.objects import State, Stored, describe, plain_number

# Each `_target_` that has moved, with its first path. A cell's key goes on using that one.
FIRST_PATHS = {
    "pu_bench.correction.estimate.corrected": "pu_bench.priors.noise.estimate.corrected",
    "pu_bench.data.tables.bundled": "pu_bench.data.tables.dataset.bundled",
    "pu_bench.data.tables.table": "pu_bench.data.tables.dataset.table",
}
PRESENT_PATHS = {first: present for present, first in FIRST_PATHS.items()}
# A cell's key knew these two labellings by `labeling.bias` alone, and goes on doing so.
UNNAMED_IN_KEYS = ("pu_bench.data.labelings.random", "pu_bench.data.labelings.obvious")
FILE_LOADERS = ("pu_bench.data.tables.table", "pu_bench.data.text.svmlight")
# These did not get the vectors that their own libraries give.
OUTDATED_VECTORS = ["clip texts", "efficientnet images", "mobilevit images", "vit_mae images"]
ARTIFACTS = {"model/model.zip": "model/model.skops"}  # today's path, and the earlier one


def pending_run(fields: State) -> State:
    """Upgrade the fields of a run that waits in `pending/`."""
    if "risk_by_epoch" in fields:
        fields["curves"] = {"train/risk": fields.pop("risk_by_epoch")}
    return fields


def run_settings(params: dict[str, str], tags: dict[str, str]) -> State:
    """Upgrade a run's params and tags."""
    params = {key: PRESENT_PATHS.get(value, value) for key, value in params.items()}
    if "labeling.scenario" in params and "labeling" not in params:
        params["labeling"] = "random" if params.get("labeling.bias", "0.0") == "0.0" else "obvious"
    # These loaders take no seed, so the hash of the data is also that of its source.
    if params.get("dataset._target_") in FILE_LOADERS and "data" in tags:
        tags = {"source": tags["data"]} | tags
    return {"params": params, "tags": tags}


def store_name(uri: str) -> str:
    """The name by which a store's folder in `pending/` was found. It kept a password in the query."""
    return re.sub(r"(?<=://)[^/?#]*@", "", uri)


def artifact(path: str, fetch: Callable[[str], bytes | None]) -> bytes | None:
    """A run's file, by today's path or by the one that it had."""
    return fetch(path) or (fetch(ARTIFACTS[path]) if path in ARTIFACTS else None)


def model_file(fit_format: int) -> str:
    return "model.skops" if fit_format <= 3 else "model.zip"


def model(archive: zipfile.ZipFile) -> Any:
    """A skops file's model, as plain data in today's form."""
    saved = _from_skops(json.loads(archive.read("schema.json")), archive)
    if isinstance(saved, dict):  # a run's
        saved.pop("format", None)
    return saved


def _from_skops(node: State, archive: zipfile.ZipFile) -> Any:
    from pu_bench.saved.trees import own_form  # a store that holds no model needs no scikit-learn

    def inner(part: Any) -> Any:
        if isinstance(part, list):
            return [inner(item) for item in part]
        if "__loader__" in part:
            return _from_skops(part, archive)
        return {key: inner(item) for key, item in part.items()}

    name, content = (
        public_name(f"{node['__module__']}.{node['__class__']}"),
        node.get("content", {}),
    )
    if name.startswith("pu_bench.") and node["__class__"] in {*our_modules(), *UPGRADES}:
        name = node["__class__"]
    file = io.BytesIO(archive.read(node["file"])) if "file" in node else None
    match node["__loader__"].removesuffix("Node"):
        case "Json":
            return json.loads(content)
        case "List":
            return inner(content)
        case "Tuple" | "Set":
            return Stored(name, [inner(content)] if name.startswith("builtins") else inner(content))
        case "Dict":
            kinds = [kind["__class__"] for kind in node["key_types"]["content"]]
            keys = [
                key if "str" in kind else json.loads(key)
                for kind, key in zip(kinds, content, strict=True)
            ]
            pairs = [[key, inner(value)] for key, value in zip(keys, content.values(), strict=True)]
            return dict(pairs) if name == "builtins.dict" else Stored(name, [], pairs)
        case "DefaultDict":
            return Stored(name, [inner(content["default_factory"])], inner(content["main"]))
        case "NdArray" if file:
            array = np.load(file, allow_pickle=False)
            return array if name == "numpy.ndarray" else Stored(name, [array.item()])
        case "NdArray":
            shape, items = inner(node["shape"]).args[0], inner(content)
            for _ in shape[1:]:
                items = [item for row in items for item in row]
            return Stored("object array", [items, shape])
        case "SparseMatrix":
            return describe(sparse.load_npz(file), own_form)
        case "Bytes" | "Bytearray" if file:
            return Stored(name, [np.frombuffer(file.read(), np.uint8)])
        case "Function" | "Type":
            return Stored("reference", [name])
        case "Slice":
            return Stored(name, list(content.values()))
        case "MaskedArray":
            return Stored(name, [inner(content["data"]), inner(content["mask"])])
        case "DType":
            return Stored("dtype", [inner(content)])
        case "RandomState":
            return Stored("random", ["RandomState", inner(content)])
        case "RandomGenerator":
            return Stored("random", ["Generator", inner(content["bit_generator"])])
        case "Partial":
            parts = [inner(content[part]) for part in ("func", "args", "kwds", "namespace")]
            return Stored(name, parts[:1], Stored("builtins.tuple", [parts]))
        case "Method":
            return Stored("builtins.getattr", [inner(content["obj"]), content["func"]])
        case "ConstructorFromReduce" if node["__class__"] == "SavedTensor":
            return Stored("tensor", inner(content).args[0], tie=node["__id__"])
        case "ConstructorFromReduce" | "OperatorFunc":
            return Stored(name, inner(content or node["attrs"]).args[0])
    args = inner(node["__reduce__"]["args"]).args[0] if "__reduce__" in node else None
    state = content and inner(content)
    if name in UPGRADES:
        return UPGRADES[name](state)
    if name == "Pretrained":
        state["outdated"] = OUTDATED_VECTORS
    if name in ("NoiseAware", "NoiseAwareKnown"):
        state.setdefault("adjustment_", None)
    if isinstance(state, dict) and "estimate_" in state and not state.get("adjustment_"):
        _rename_ranges(state["estimate_"].state)
    return own_form(Stored(name, args, state or None))


def _new(name: str, **state: Any) -> Stored:
    return Stored(name, None, state)


def _rename_ranges(estimate: State) -> None:
    """Upgrade a `NoiseEstimate` from labels alone, whose ranges were called intervals."""
    for rate in ("prior", "noise_rate"):
        estimate[f"{rate}_range_if_pure"] = estimate[f"{rate}_interval"]
        estimate[f"{rate}_interval"] = Stored("builtins.tuple", [[0.0, 1.0]])


def _notation(options: State) -> Stored:
    """Upgrade `ReadOptions`, of which a model needs only how the values were written."""
    kept = {key: options[key] for key in ("decimal", "date_order", "missing") if key in options}
    return _new("Notation", **kept)


def _scaling(state: State) -> Stored:
    """Give a scaling that drew nothing in such long reaches that only clipped values pass them."""
    median, mean, scale = state["moments"].T[:3]
    absent = {"reaches": np.abs(mean - median) + 2 * scale, "codes": np.full(len(mean), np.nan)}
    return _new(
        "Scaling", **absent | {key: array for key, array in state.items() if array is not None}
    )


def _step(transformer: Stored) -> Stored:
    """Our step for one of scikit-learn's transformers of a column."""
    state = transformer.state
    if transformer.name.endswith("OneHotEncoder"):
        (levels,), (rare,) = state["categories_"], state["_infrequent_indices"]
        own = np.delete(np.array(levels.args[0], object), [] if rare is None else rare).tolist()
        return _new("OneHot", levels=own, width=len(own) + (rare is not None))
    if transformer.name.endswith("TfidfVectorizer"):
        places = {term: plain_number(at) for term, at in state["vocabulary_"].items()}
        idf = state["_tfidf"].state["idf_"]
        return _new("TfIdf", terms=sorted(places, key=places.__getitem__), idf=idf, by_words=True)
    if transformer.name.endswith("Pipeline"):
        imputer, scaler = (step.args[0][1].state for step in state["steps"])
        width, flagged = len(imputer["statistics_"]), imputer["indicator_"].state["features_"]
        moments, fitted = (
            np.full((width, 5), np.nan),
            np.column_stack([scaler["mean_"], scaler["scale_"]]),
        )
        moments[:, 0], moments[:, 1:3], moments[flagged, 3:] = (
            imputer["statistics_"],
            fitted[:width],
            fitted[width:],
        )
        return _new("Numbers", scaling=_scaling({"moments": moments}), codes=[])
    return transformer


def _featurizer(state: State) -> Stored:
    """Upgrade `Encoder`, which from format 2 on has one scaling for all its numbers and dates."""
    steps = {name: _step(transformer) for name, transformer in state["transformers"].items()}
    kinds, start = state.get("kinds") or {}, 0
    for name, kind in kinds.items():
        if width := {"number": 1, "date": 3}.get(kind):
            joined = state["scaling"].state
            scaling = _new("Scaling", **{key: joined[key][start : start + width] for key in joined})
            steps[name] = _new("Numbers", scaling=scaling, codes=[])
            start += width
    notation = _new("Notation", missing=state["missing"]) if "missing" in state else None
    notation = state["typing"].args[0][1] if state.get("typing") else notation
    schema = _new("Schema", kinds=kinds, notation=notation)
    steps = {name: steps[name] for name in kinds or steps}
    return _new("Featurizer", schema=schema, steps=steps, is_sparse=state["is_sparse"])


def _table_model(state: State) -> Stored:
    """Upgrade `Model`."""
    featurizer, kinds = state.pop("encoder"), state.pop("kinds")
    featurizer.state["schema"] = _new("Schema", kinds=kinds, notation=state.pop("options"))
    profiles = state.pop("profile", None) or {
        name: _guessed_profile(step)
        for name, step in featurizer.state["steps"].items()
        if kinds[name] in ("number", "category")
    }
    state["knows_chances"] = state.setdefault("adjustment", None) is not None
    return _new("TableModel", **state, featurizer=featurizer, profiles=profiles)


def _profiles(state: State) -> dict[str, Stored]:
    """Upgrade the one `Profile` of all columns, which did not record their common values."""
    profiles, rows = {}, state["rows"]
    for at, (name, kind) in enumerate(zip(state["names"], state["kinds"], strict=True)):
        ends, sizes = state["ends"][at], state["quantiles"][at]
        usual = np.r_[0, ends, sizes, np.arange(*ends) if 0 < np.ptp(ends) < 60 else []]
        if kind == "category":
            usual = state["levels"][state["levels"] >> 32 == at] & 0xFFFFFFFF
        empty, singles = (round(state[share][at] * rows) for share in ("empty", "novelty"))
        sizes = sizes if kind == "number" else sizes * np.nan
        profiles[name] = _new(
            "Profile", rows=rows, empty=empty, ends=ends, sizes=sizes, usual=usual, singles=singles
        )
    return profiles


def _guessed_profile(step: Stored) -> Stored:
    """A profile from a column's step alone. It takes numbers as normal, and allows empty cells."""
    profile: State = {"rows": 1000, "empty": 900, "singles": 0, "sizes": np.full(5, np.nan)}
    if step.name == "OneHot":
        usual = [zlib.crc32(ascii(level).encode()) for level in step.state["levels"]]
        if step.state["width"] > len(usual):  # the pooled levels are not known, so any may be new
            profile["singles"] = profile["rows"] - profile["empty"]
        return _new("Profile", **profile, ends=np.zeros(2), usual=usual)
    median, mean, scale = step.state["scaling"].state["moments"][0, :3]
    return _new("Profile", **profile, ends=mean + scale * np.array([-3, 3]), usual=[0, median])


def _adjustment(state: State) -> Stored:
    """Upgrade an `Adjustment` whose one term was linear in the features."""
    linear = _new("Smoother", features=_new("Identity"), weights=state.pop("weights"), bias=0.0)
    terms = [] if linear.state["weights"] is None else [Stored("builtins.tuple", [[1.0, linear]])]
    return _new("Adjustment", **state, terms=terms)


# By the name that each class had.
UPGRADES: dict[str, Callable[[State], Any]] = {
    "Adjustment": _adjustment,
    "Encoder": _featurizer,
    "Model": _table_model,
    "Profile": _profiles,
    "ReadOptions": _notation,
    "Scaling": _scaling,
}
