"""Annotations as checks."""

from dataclasses import dataclass
from typing import Optional

import numpy as np
import pytest

from pu_bench.checks import Count, RandomState, Rate, Scenario, Switch, check_arguments
from pu_bench.data.datasets import Digits
from pu_bench.errors import InputError


@dataclass
class Own:
    size: "Unknown"  # noqa: F821


def target(
    count: Count,
    rate: Rate,
    scenario: Scenario,
    switch: Switch,
    state: RandomState,
    digits: Digits,
    shape: tuple[Count, ...] | None,
    own: Own,
    as_text: "int",
    unknown: Optional["Unknown"],  # noqa: F821
    bare,
): ...


def test_values_take_their_annotated_types():
    given = {"rate": 0, "count": np.int64(2), "switch": np.True_, "shape": [np.int32(3), 4]}
    expected = {"rate": 0.0, "count": 2, "switch": True, "shape": (3, 4)}
    assert repr(check_arguments(target, given)) == repr(expected)


def test_what_cannot_be_checked_passes_as_it_is():
    given = {"own": Own(1), "as_text": "a", "unknown": 1, "bare": [1], "other": 2}
    assert check_arguments(target, given) == given


@pytest.mark.parametrize(
    ("name", "value", "demand"),
    [
        ("count", 0, "be greater than or equal to 1"),
        ("count", 2.0, "be a valid integer"),
        ("count", True, "be a valid integer"),
        ("rate", "0.5", "be a valid number"),
        ("rate", float("nan"), "be a finite number"),
        ("scenario", "one", "be 'single_set' or 'case_control'"),
        ("switch", 1, "be 'auto', or be a valid boolean"),
        ("state", -1, "be greater than or equal to 0, or be an instance of RandomState"),
        ("digits", [], "have at least 1 item, not 0"),
        ("digits", [10, 11], "be less than or equal to 9"),
        ("shape", [3, 0], "be greater than or equal to 1"),
    ],
)
def test_an_error_names_the_setting_and_what_it_should_be(name, value, demand):
    with pytest.raises(InputError) as error:
        check_arguments(target, {name: value}, prefix="group.")
    assert str(error.value) == f"group.{name}={value!r}: should {demand}"
