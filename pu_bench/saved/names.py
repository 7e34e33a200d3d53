"""The names by which a saved model knows classes and functions, and which of them are safe to use.

One of our classes is known by its bare name, so it can move to another module. A library's is known
by its public name, if it has one.
"""

import re
from functools import cache
from importlib import import_module
from pathlib import Path
from pkgutil import resolve_name
from typing import Any

import numpy as np
import scipy.sparse

from pu_bench.errors import InputError
from pu_bench.secrets import revealed

# Where the classes that a model may hold are. `components.Blueprint` calls whatever it names.
OUR_PACKAGES = ("columns", "correction", "data", "methods", "saved", "tables", "training")
CONTAINERS = re.compile(
    r"builtins\.(bool|bytearray|bytes|complex|dict|float|frozenset|int|list|object|range|set|slice"
    r"|str|tuple)|collections\.(OrderedDict|defaultdict)|functools\.partial|numpy\.ma\.MaskedArray"
    r"|sklearn\.utils\.Bunch"
)
LIBRARY = re.compile(
    r"(numpy|scipy\.special|sklearn\.(?!datasets|externals|utils)\w+(\.\w+)*)\.\w+"
)
PRIVATE_PATH = re.compile(
    r"(?P<package>numpy(\.ma)?|scipy\.special|sklearn\.[a-z]\w*)\.(_|core)[\w.]*\.(?P<name>\w+)"
)


def _object_array(items: list[Any], shape: list[int]) -> np.ndarray:
    return np.fromiter(items, object, len(items)).reshape(shape)


def _sparse(
    kind: str, data: np.ndarray, rows: np.ndarray, columns: np.ndarray, shape: list[int]
) -> Any:
    matrix = scipy.sparse.coo_matrix if kind.endswith("matrix") else scipy.sparse.coo_array
    return matrix((data, (rows, columns)), tuple(shape)).asformat(kind[:3])


def _random(kind: str, state: dict[str, Any]) -> Any:
    generators = {
        generator.__name__: generator for generator in np.random.BitGenerator.__subclasses__()
    }
    bits = generators[state["bit_generator"]]()
    bits.state = state
    return np.random.Generator(bits) if kind == "Generator" else np.random.RandomState(bits)


def _tensor(values: np.ndarray, dtype: str, is_parameter: bool, trains: bool) -> Any:
    import torch  # only a user's own module holds tensors

    tensor = torch.tensor(values).to(getattr(torch, dtype))
    return torch.nn.Parameter(tensor, trains) if is_parameter else tensor


# Functions that make what no class's constructor can, by the names under which they are saved.
MAKERS = {
    "dtype": lambda empty: empty.dtype,
    "object array": _object_array,
    "random": _random,
    "secret": revealed,
    "sparse": _sparse,
    "tensor": _tensor,
}


@cache
def our_modules() -> dict[str, str]:
    """The module of each of our classes, found without importing any."""
    root, modules = Path(__file__).parents[1], {}
    for file in (file for package in OUR_PACKAGES for file in (root / package).rglob("*.py")):
        module = ".".join(file.relative_to(root.parent).with_suffix("").parts)
        for name in re.findall(r"(?m)^class ([A-Z]\w*)", file.read_text("utf-8")):
            modules[name] = module.removesuffix(".__init__")
    return modules


def name_of(target: Any) -> str:
    """The name under which a class or a function is saved."""
    if isinstance(target, np.ufunc):  # which may not know its module
        return f"{'numpy' if hasattr(np, target.__name__) else 'scipy.special'}.{target.__name__}"
    module, name = target.__module__, target.__qualname__
    if "<" in name:
        raise InputError(f"{module}.{name} has no name by which it could be imported")
    return name if our_modules().get(name) == module else public_name(f"{module}.{name}")


def public_name(path: str) -> str:
    """`sklearn.svm.SVC` for `sklearn.svm._classes.SVC`, and so for NumPy and SciPy."""
    parts = PRIVATE_PATH.fullmatch(path)
    is_exported = parts and hasattr(import_module(parts["package"]), parts["name"])
    return f"{parts['package']}.{parts['name']}" if parts and is_exported else path


def resolve(name: str) -> Any:
    if name in MAKERS:
        return MAKERS[name]
    try:
        return resolve_name(f"{our_modules()[name]}:{name}" if name in our_modules() else name)
    except (ImportError, AttributeError, ValueError) as error:
        raise InputError(f"it needs {name}, which is not installed here ({error})") from error


def is_safe(name: str) -> bool:
    """Whether a name is ours, a container's, one of scikit-learn's classes, or plain arithmetic."""
    if name in MAKERS or name in our_modules() or CONTAINERS.fullmatch(name):
        return True
    if not LIBRARY.fullmatch(name) or "__" in name or "test" in name:
        return False
    found = resolve(name)
    if not isinstance(found, type):
        return isinstance(found, np.ufunc)
    # A path through scikit-learn may lead to a class that it only imports.
    own = name_of(found)
    return issubclass(found, np.generic) or bool(
        own.startswith("sklearn") and LIBRARY.fullmatch(own)
    )
