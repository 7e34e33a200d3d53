"""The part of a user's files that one function or class can reach.

One file may hold a whole paper, and an edit to its metric should not retrain its methods. Names are
matched by spelling alone, so where there is doubt too much is counted.
"""

import ast
import re
from collections.abc import Iterator, Mapping

from pu_bench.experiments.running.outside_reads import IMPORTS_BY_NAME

PLAIN_DECORATORS = {"cache", "dataclass", "lru_cache", "no_grad", "with_parameters"}
BY_COMPUTED_NAME = IMPORTS_BY_NAME | {
    "__dict__",
    "__subclasses__",
    "eval",
    "getattr",
    "getmembers",
    "globals",
    "modules",
    "vars",
}


def reached_from(root: str, modules: Mapping[str, ast.Module]) -> dict[str, str]:
    """Each module's source, without the definitions that nothing leads to.

    What leads to them is `root`, and any statement that does more than define a name.
    """
    statements = [
        (module, each, _defined(each, tree))
        for module, tree in modules.items()
        for statement in tree.body
        for each in _one_name_each(statement)
    ]
    needed: set[str | None] = {None, root}
    while more := {w for _, s, name in statements if name in needed for w in _words(s)} - needed:
        needed |= more
    sources = dict.fromkeys(modules, "")
    for module, statement, name in statements:
        if name in needed or needed & BY_COMPUTED_NAME:
            sources[module] += ast.unparse(statement) + "\n"
    return sources


def _one_name_each(statement: ast.stmt) -> list[ast.stmt]:
    match statement:
        case ast.Import(names):
            return [ast.Import([name]) for name in names]
        case ast.ImportFrom(module, names, level):
            return [ast.ImportFrom(module, [name], level) for name in names]
    return [statement]


def _defined(statement: ast.stmt, module: ast.Module) -> str | None:
    """The name that it does nothing but define, if there is one."""
    name = None
    match statement:
        case ast.FunctionDef() | ast.ClassDef():  # another decorator may enter it in a registry
            calls = (ast.unparse(each).partition("(")[0] for each in statement.decorator_list)
            if {call.split(".")[-1] for call in calls} <= PLAIN_DECORATORS:
                name = statement.name
        case ast.Import([alias]) | ast.ImportFrom(names=[alias]) if alias.name != "*":
            name = (alias.asname or alias.name).split(".")[0]
        case ast.Assign([ast.Name(target)]) | ast.AnnAssign(ast.Name(target)):
            if not any(isinstance(node, ast.Call | ast.NamedExpr) for node in ast.walk(statement)):
                name = target
        case ast.Assign([ast.Attribute(ast.Name(owner))], ast.Constant()):
            # Such as my_metric.higher_is_better = False
            if any(getattr(other, "name", None) == owner for other in module.body):
                name = owner
    return None if name and name.startswith("__") else name  # Python itself reads those


def _words(statement: ast.stmt) -> Iterator[str]:
    for node in ast.walk(statement):
        match node:
            case ast.Name(word) | ast.Attribute(attr=word) | ast.alias(word):
                yield word
            case ast.Constant(str(text)):  # a loss may be named by its dotted path
                yield from re.findall(r"\w+", text)
