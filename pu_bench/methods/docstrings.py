"""Complete an estimator's docstring, so that `help()` describes what it inherits too.

A class documents the parameters and attributes that it adds, in numpydoc's format. The others are
taken from its base classes, and each parameter's default from the constructor.
"""

import inspect
import re

HEADING = re.compile(r"^(\w[\w ]*)\n-{3,}\n", re.MULTILINE)
# "name : type, default=value" and its indented description. All but the name may be absent.
ENTRY = re.compile(r"^(\S.*?)( : .*?)?(?:, default=.*)?$((?:\n+ .*)*)", re.MULTILINE)
LEADING = ("", "Parameters", "Attributes")  # "" is the text before the first heading

Entries = dict[str, tuple[str, str]]  # by name: " : type", and the description's lines


def complete_docstring(cls: type) -> str:
    """The class's own docstring, with all its parameters and attributes listed."""
    sections = _sections(cls)
    known, lines = _entries(cls, "Parameters"), []
    arguments = inspect.signature(cls).parameters
    for name in (name for name in known if name in arguments):
        (kind, description), default = known[name], arguments[name].default
        suffix = "" if default is inspect.Parameter.empty else f", default={default!r}"
        lines.append(f"{name}{kind}{suffix}{description}")
    sections["Parameters"] = "\n".join(lines)
    attributes = _entries(cls, "Attributes").items()
    sections["Attributes"] = "\n".join(f"{name}{kind}{text}" for name, (kind, text) in attributes)
    titles = [title for title in dict.fromkeys([*LEADING, *sections]) if sections[title]]
    return "\n\n".join(_heading(title) + sections[title] for title in titles)


def _heading(title: str) -> str:
    return f"{title}\n{'-' * len(title)}\n" if title else ""


def _sections(cls: type) -> dict[str, str]:
    summary, *rest = HEADING.split(inspect.cleandoc(cls.__doc__ or ""))
    return {
        title: text.rstrip()
        for title, text in zip(["", *rest[::2]], [summary, *rest[1::2]], strict=True)
    }


def _entries(cls: type, title: str) -> Entries:
    """The entries of one section. Where two classes describe a name, the first one wins."""
    entries: Entries = {}
    for source in cls.__mro__:
        if not source.__module__.startswith("sklearn"):
            for names, kind, description in ENTRY.findall(_sections(source).get(title, "")):
                for name in names.split(", "):
                    entries.setdefault(name, (kind, description.rstrip()))
    return entries
