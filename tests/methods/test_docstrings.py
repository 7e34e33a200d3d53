import re

import pytest

from pu_bench import make_estimator
from pu_bench.components import options
from pu_bench.methods.base import with_parameters
from pu_bench.methods.elkan_noto import ElkanNoto, WeightedElkanNoto


@pytest.mark.parametrize("name", options("method"))
def test_help_describes_every_parameter(name):
    model = make_estimator(name)
    described = re.findall(r"^(\w+) : .*\n {4}\S", type(model).__doc__, re.MULTILINE)
    assert set(model.get_params(deep=False)) - set(described) == set()


def test_an_inherited_parameter_shows_the_classs_own_default():
    assert "classifier, default='logistic'" in ElkanNoto.__doc__
    assert "classifier, default='linear_svm'" in WeightedElkanNoto.__doc__


def test_a_users_subclass_keeps_its_words_and_gains_the_rest():
    @with_parameters
    class Mine(ElkanNoto):
        """Mine.

        Attributes
        ----------
        low_, high_ : float
            Limits.
        bare_

        Notes
        -----
        Also mine.
        """

    assert "low_ : float\n    Limits.\nhigh_ : float\n    Limits.\nbare_\n" in Mine.__doc__
    assert re.fullmatch(r"(?s)Mine\.\n\nParameters.*label_frequency_ : .*Also mine\.", Mine.__doc__)
