"""The one place where configs are composed, by Hydra's Compose API."""

import logging
import os
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from importlib import resources
from pathlib import Path
from typing import Any

import hydra
import yaml
from hydra.core.config_store import ConfigStore
from hydra.core.global_hydra import GlobalHydra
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

from pu_bench.errors import InputError
from pu_bench.experiments.config.request import Request

ROOT = "pu_bench_root"
SHIPPED = "pu_bench.configs"


@dataclass(frozen=True)
class Composed:
    config: DictConfig
    values: dict[str, Any]  # all but the `hydra` node, with each `${...}` left as text
    options: dict[str, Any]  # the one that each group has

    @classmethod
    def of(cls, config: DictConfig) -> "Composed":
        values: Any = OmegaConf.to_container(config)
        return cls(config, values, values.pop("hydra")["runtime"]["choices"])


class Composer:
    """Composes one request's configs. A user's YAML file wins over a shipped one of its name."""

    def __init__(self, request: Request) -> None:
        overrides = parse(request.overrides)
        self.overrides = [o for o in overrides if o.key_or_group != "hydra.searchpath"]
        self._root = _root_config(request)
        asked = [o.value() for o in overrides if o.key_or_group == "hydra.searchpath"]
        paths: Any = (
            asked[-1] if asked else OmegaConf.select(self._root, "hydra.searchpath", default=[])
        )
        if isinstance(paths, str | int | float | dict):
            raise InputError("hydra.searchpath should be a list, as in [file://conf]")
        folders = [Path(folder).expanduser().absolute() for folder in request.config_dirs]
        self.own_paths = [*(f"file://{folder}" for folder in folders), *(paths or ())]
        OmegaConf.update(self._root, "hydra.searchpath", [*self.own_paths, f"pkg://{SHIPPED}"])
        self._own_files = self._list_own_files(request)
        self._composed: dict[tuple[str, ...], Composed] = {}

    def compose(self, overrides: Sequence[str]) -> Composed:
        """It takes Hydra about 0.1 s, so each config is composed once."""
        lines = tuple(overrides)
        if lines not in self._composed:
            with self._session(), _initialized():
                config = hydra.compose(ROOT, list(lines), return_hydra_config=True)
            self._composed[lines] = Composed.of(config)
        return self._composed[lines]

    def is_own(self, group: str, option: object) -> bool:
        """Whether a file of the user's may take part in composing this option."""
        files = self._own_files
        return files is None or f"{group}/{option}" in files

    def _list_own_files(self, request: Request) -> set[str] | None:
        """The user's options, as "method/mine". None if any composition may read a file of theirs."""
        if request.config_name or not all(path.startswith("file://") for path in self.own_paths):
            return None
        folders = [Path(path.removeprefix("file://")) for path in self.own_paths]
        files = [file.relative_to(folder) for folder in folders for file in folder.rglob("*.yaml")]
        # Shipped options include others, so a file that replaces a shipped one may reach any.
        if any(resources.files(SHIPPED).joinpath(*file.parts).is_file() for file in files):
            return None
        return {file.with_suffix("").as_posix() for file in files}

    def options(self, group: str) -> list[str]:
        with self._session(), _initialized():
            return GlobalHydra.instance().config_loader().get_group_options(group, config_name=ROOT)

    def run_hydra(self, job: Callable[[DictConfig], Any], arguments: Sequence[str]) -> None:
        """Be a Hydra application, for what only that has: launchers, other sweepers and --cfg."""
        # Hydra takes its arguments from sys.argv, and exits on an error unless told to raise it.
        argv, full_error = sys.argv, os.environ.get("HYDRA_FULL_ERROR")
        sys.argv, os.environ["HYDRA_FULL_ERROR"] = ["pu-bench run", *arguments], "1"
        root = logging.getLogger()  # Hydra sets it up for itself, and a notebook's would stay so
        level, handlers = root.level, list(root.handlers)
        try:
            with self._session():
                hydra.main(None, ROOT, version_base="1.3")(job)()
        finally:
            sys.argv, root.handlers = argv, handlers
            root.setLevel(level)
            os.environ.pop("HYDRA_FULL_ERROR")
            os.environ.update({"HYDRA_FULL_ERROR": full_error} if full_error else {})

    @contextmanager
    def _session(self) -> Iterator[None]:
        """Hydra's state is global, and the caller may be a Hydra application of its own."""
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


def _initialized() -> hydra.initialize_config_module:
    """Names Hydra's own configs, and so adds none. `initialize` would read the whole call stack."""
    return hydra.initialize_config_module("hydra.conf", job_name="pu-bench", version_base="1.3")


def _root_config(request: Request) -> DictConfig:
    folders = [Path(folder).expanduser() for folder in request.config_dirs]
    for folder in folders:
        if not folder.is_dir():
            raise InputError(f"--config-dir {folder}: there is no such folder")
    name = f"{(request.config_name or 'config').removesuffix('.yaml')}.yaml"
    places = [*(folders if request.config_name else ()), resources.files(SHIPPED)]
    file = next((place / name for place in places if (place / name).is_file()), None)
    if file is None:
        raise InputError(f"--config-name {request.config_name}: no --config-dir has {name}")
    with clear_errors():
        root = DictConfig(OmegaConf.create(file.read_text("utf-8")))
    # A root config from an earlier release lacks this group, which experiments now override.
    groups = [
        next(iter(d), "") if isinstance(d, DictConfig) else d for d in root.get("defaults", ())
    ]
    if "experiment" in groups and "tuning" not in groups:
        root.defaults.insert(groups.index("experiment"), {"tuning": "none"})
    return root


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
