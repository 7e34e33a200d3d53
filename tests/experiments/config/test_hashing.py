import pytest

from pu_bench.experiments.config.hashing import ContentHasher, content_hash

PRELUDE = """
from functools import cache, partial, update_wrapper, wraps
from types import MappingProxyType

def hinge(z, slope):
    return max(0, 1 - slope * z)
"""
DECORATED_METHOD = """
class Hinge:
    def __init__(self, slope):
        self.slope = slope
    @wraps(hinge)
    def at(self, z):
        return hinge(z, self.slope)
loss = Hinge({}).at
"""


def defined(source):
    notebook = {"__name__": "__main__"}
    exec(PRELUDE + source, notebook)
    return notebook["loss"]


@pytest.mark.parametrize(
    ("source", "before", "after"),
    [
        ("loss = update_wrapper(partial(hinge, slope={}), hinge)", 1, -1),
        (DECORATED_METHOD, 1, -1),
        ("loss = cache(lambda z: hinge(z, {}))", 1, -1),
        ("loss = lambda z: hinge(z, loss.slope); loss.slope = {}", 1, -1),
        ("gap = lambda {}: a - b; loss = lambda z: gap(1, z)", "a, b", "b, a"),
        ("S = MappingProxyType(dict(s={})); loss = lambda z: hinge(z, S['s'])", 1, -1),
        ("S = dict(s={}).values(); loss = lambda z: hinge(z, sum(S))", 1, -1),
    ],
)
def test_an_edit_changes_the_hash_and_running_a_cell_again_does_not(source, before, after):
    losses = [defined(source.format(word)) for word in (before, before, after)]
    first, again, edited = (content_hash(loss, with_code=True) for loss in losses)
    assert losses[0](2) != losses[2](2)
    assert first == again != edited


def test_what_a_notebooks_function_imports_inside_itself_is_met():
    hasher = ContentHasher(with_code=True)
    hasher.hash(defined("def loss(z):\n    import one\n    from two import three"))
    assert {"one", "two", "two.three"} <= hasher.modules
