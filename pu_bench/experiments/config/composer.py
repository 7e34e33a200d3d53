"""The one place where configs are composed, by Hydra's Compose API."""

import logging
import os
import re
import sys
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager
from dataclasses import dataclass, field
from functools import cache, lru_cache
from importlib import resources
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
from hydra.core.hydra_config import HydraConfig
from hydra.core.override_parser.overrides_parser import OverridesParser
from hydra.core.override_parser.types import Override
from hydra.errors import HydraException, MissingConfigException, OverrideParseException
from omegaconf import DictConfig, OmegaConf
from omegaconf.errors import (
    ConfigAttributeError,
    ConfigKeyError,
    MissingMandatoryValue,
    OmegaConfBaseException,
)

from pu_bench.components import options as options_of
from pu_bench.errors import InputError
from pu_bench.experiments.config.request import GROUPS, Request
from pu_bench.secrets import with_passwords_moved

ROOT = "pu_bench_root"
SHIPPED = "pu_bench.configs"
SHIPPED_FOLDER = Path(str(resources.files(SHIPPED)))
WHOLE_IN_THEIR_FILES = ("dataset", "method")  # the root config sets no key of these groups


@dataclass(frozen=True)
class Composed:
    """What Hydra makes of some overrides. Sweeps share it, so copy a part before you change it."""

    config: DictConfig
    values: dict[str, Any]  # all but the `hydra` node, with each `${...}` left as text
    names: dict[str, Any]  # the option that each group has
    # By one more override, such as "method=ramp": a config that was composed with that one too.
    plus: dict[str, "Composed"] = field(default_factory=dict)


@lru_cache(4)
def _composed_from(*sources: object) -> dict[tuple[str, ...], Composed]:
    """The configs composed so far from some files. An edit to one starts afresh."""
    return {}


@lru_cache(1)
def _shipped_nodes(shipped: object) -> Callable[[str], dict[str, Any] | None]:
    return cache(_shipped_node)


def _contents(folder: Path) -> tuple[tuple[Path, bytes], ...]:
    files = (
        Path(place, name) for place, _, names in os.walk(folder, followlinks=True) for name in names
    )
    return tuple(
        (file, file.read_bytes()) for file in files if file.suffix == ".yaml" and file.is_file()
    )


class Composer:
    """Composes one request's configs. A user's YAML file wins over a shipped one of its name."""

    def __init__(self, request: Request) -> None:
        overrides = parse(request.overrides)
        self.overrides = [o for o in overrides if o.key_or_group != "hydra.searchpath"]
        self._root = _root_config(request)
        own_paths = _own_paths(request, self._root)
        OmegaConf.update(self._root, "hydra.searchpath", [*own_paths, f"pkg://{SHIPPED}"])
        self.own_folders = [
            Path(p.removeprefix("file://")).absolute()
            for p in own_paths
            if not p.startswith("pkg://")
        ]
        self._own_files = None if request.config_name else _options_in(own_paths)
        shipped, own = _contents(SHIPPED_FOLDER), tuple(map(_contents, self.own_folders))
        self._shipped_node = _shipped_nodes(shipped)
        # A package's files are not known, and nor is what an interpolation may choose in a user's.
        is_known = len(own) == len(own_paths) and not re.search(r"- [\w/@. ]+: *\S*\$\{", str(own))
        self._composed = _composed_from(shipped, own, request.config_name) if is_known else {}

    def compose(self, overrides: Sequence[str]) -> Composed:
        """The config with these overrides. Hydra takes about 0.1 s, so each is composed once."""
        lines = tuple(overrides)
        if lines not in self._composed:
            with self._session(), _initialized():
                config = hydra.compose(ROOT, list(lines), return_hydra_config=True)
            values: Any = OmegaConf.to_container(config)
            names = values.pop("hydra")["runtime"]["choices"]
            self._composed[lines] = Composed(config, values, names)
        return self._composed[lines]

    def combine(
        self, overrides: Sequence[str], options: Mapping[str, str]
    ) -> tuple[dict[str, Any], dict[str, str]]:
        """The values and names that `overrides` give with these shipped options, such as "noise=hide".

        A shipped option fills its own group's node and no other. So Hydra composes it once, and
        that node serves in every combination. `options` has each one under its group. Data sets
        and methods are many, and need only their files to be read.
        """
        whole = self.compose(overrides)
        values, names = dict(whole.values), {group: str(whole.names.get(group)) for group in GROUPS}
        experiment = options_of("experiment").get(str(whole.names.get("experiment")), "")
        by_hydra = {}
        for group, line in options.items():
            name = line.partition("=")[2]
            is_whole = group in WHOLE_IN_THEIR_FILES and f"\n{group}:" not in experiment
            if is_whole and (node := self._shipped_node(f"{group}/{name}")):
                values[group], names[group] = node, name
            else:
                by_hydra[group] = line
        if new := [line for line in by_hydra.values() if line not in whole.plus]:
            whole.plus.update(dict.fromkeys(new, self.compose([*overrides, *new])))
        for group, line in by_hydra.items():
            composed = whole.plus[line]
            values[group], names[group] = composed.values[group], composed.names[group]
        return values, names

    def is_own(self, group: str, option: object) -> bool:
        """Whether a file of the user's may take part in composing this option."""
        return self._own_files is None or f"{group}/{option}" in self._own_files

    def options(self, group: str) -> list[str]:
        with self._session(), _initialized():
            return GlobalHydra.instance().config_loader().get_group_options(group, config_name=ROOT)

    def run_hydra(self, job: Callable[[DictConfig], Any], arguments: Sequence[str]) -> None:
        """Be a Hydra application, for what only that has: launchers, other sweepers and --cfg."""

        def in_place(config: DictConfig) -> Any:
            with chdir(HydraConfig.get().runtime.cwd):  # so that hydra.job.chdir=true moves no path
                return job(config)

        # Hydra takes its arguments from sys.argv, and exits on an error unless told to raise it.
        argv, full_error = sys.argv, os.environ.get("HYDRA_FULL_ERROR")
        sys.argv, os.environ["HYDRA_FULL_ERROR"] = ["pu-bench run", *arguments], "1"
        root = logging.getLogger()  # Hydra sets it up for itself, and a notebook's would stay so
        level, handlers = root.level, list(root.handlers)
        try:
            with self._session():
                hydra.main(None, ROOT, version_base="1.3")(in_place)()
        finally:
            sys.argv, root.handlers = argv, handlers
            root.setLevel(level)
            os.environ.pop("HYDRA_FULL_ERROR")
            os.environ.update({"HYDRA_FULL_ERROR": full_error} if full_error else {})

    @contextmanager
    def _session(self) -> Iterator[None]:
        """Set Hydra's global state aside, since the caller may be a Hydra application too."""
        # Hydra looks first in the folder that its root config came from. This one comes from none.
        ConfigStore.instance().store(ROOT, self._root)
        callers = GlobalHydra.instance().hydra
        GlobalHydra.instance().clear()
        try:
            with clear_errors():
                yield
        finally:
            GlobalHydra.instance().clear()
            if callers:
                GlobalHydra.instance().initialize(callers)


def _shipped_node(option: str) -> dict[str, Any] | None:
    """The node of an option such as "method/ramp": those of its `defaults`, and then its own keys."""
    if not (file := SHIPPED_FOLDER / f"{option}.yaml").is_file() or ".." in option:
        return None
    own: Any = OmegaConf.to_container(OmegaConf.load(file))
    included = [
        name.removesuffix("@_here_") for name in own.pop("defaults", ()) if name != "_self_"
    ]
    places = (
        name[1:] if name[0] == "/" else f"{option.rpartition('/')[0]}/{name}" for name in included
    )
    parts = [*map(_shipped_node, places), own]
    node: Any = OmegaConf.to_container(OmegaConf.merge(*parts))
    return dict(node)


def _initialized() -> hydra.initialize_config_module:
    """Start Hydra with its own configs alone. `initialize` would read the whole call stack."""
    return hydra.initialize_config_module("hydra.conf", job_name="pu-bench", version_base="1.3")


def _root_config(request: Request) -> DictConfig:
    """The shipped config.yaml, or the file that --config-name gives."""
    for folder in request.folders:
        if not folder.is_dir():
            raise InputError(f"--config-dir {folder}: there is no such folder")
    name = f"{(request.config_name or 'config').removesuffix('.yaml')}.yaml"
    places = [*(request.folders if request.config_name else ()), SHIPPED_FOLDER]
    file = next((place / name for place in places if (place / name).is_file()), None)
    if file is None:
        raise InputError(f"--config-name {request.config_name}: no --config-dir has {name}")
    with clear_errors():
        return DictConfig(OmegaConf.create(with_passwords_moved(file.read_text("utf-8"))))


def _own_paths(request: Request, root: DictConfig) -> list[str]:
    """Where the user's YAML files are: each --config-dir, and then `hydra.searchpath`."""
    paths = OmegaConf.select(root, "hydra.searchpath", default=[])
    if request.search_path:
        paths = parse(request.search_path)[-1].value()
    if isinstance(paths, str | int | float | dict):
        raise InputError("hydra.searchpath should be a list, as in [file://conf]")
    return [*(f"file://{folder}" for folder in request.folders), *(paths or ())]


def _options_in(paths: Sequence[str]) -> set[str] | None:
    """The user's options, as "method/mine". None if any config may take in a file of theirs."""
    if not all(path.startswith("file://") for path in paths):
        return None
    folders = [Path(path.removeprefix("file://")) for path in paths]
    files = [file.relative_to(folder) for folder in folders for file in folder.rglob("*.yaml")]
    # Shipped options include others, so a file that replaces a shipped one may reach any.
    if any((SHIPPED_FOLDER / file).is_file() for file in files):
        return None
    return {file.with_suffix("").as_posix() for file in files}


def parse(lines: Sequence[str]) -> list[Override]:
    with clear_errors():
        return OverridesParser.create().parse_overrides(list(lines))


@contextmanager
def clear_errors() -> Iterator[None]:
    """Turn the errors of Hydra and OmegaConf into one line that names the key."""
    try:
        yield
    except (HydraException, OmegaConfBaseException, yaml.YAMLError) as error:
        raise InputError(_explain(error)) from error


def _explain(error: BaseException) -> str:
    first_line = next(iter(str(error).splitlines()), "")
    if isinstance(error, MissingConfigException) and error.options:
        group, _, name = (error.missing_cfg_file or "").rpartition("/")
        return f"unknown {group} {name!r}; choose from {', '.join(error.options)}"
    if isinstance(error, MissingConfigException):
        return first_line
    if isinstance(error, OverrideParseException):
        return (
            f"cannot read the override {error.override!r}: {first_line}. "
            "A value with =, brackets or accents needs inner quotes: \"key='a=b'\""
        )
    if isinstance(error, MissingMandatoryValue):
        return f"{error.full_key} needs a value, as in {error.full_key}=..."
    if isinstance(error, ConfigAttributeError | ConfigKeyError):
        return not_a_setting(str(error.full_key))
    if isinstance(error, OmegaConfBaseException):
        return f"{error.full_key}: {first_line}"
    if isinstance(error.__cause__, OmegaConfBaseException):
        return _explain(error.__cause__)
    return " ".join(str(error).split())


def not_a_setting(key: str, of: str = "this config") -> str:
    if key == "prior.value":
        return "prior.value needs prior=fixed"
    if key == "prior.C":
        return "prior.C needs an estimator that has it, as in prior=bbe"
    return (
        f"{key} is not a setting of {of}. pu-bench run --help lists them, "
        "and + adds an argument that a YAML file leaves out"
    )
