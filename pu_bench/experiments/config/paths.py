"""Take a machine's folders out of settings, so that runs can be shared."""

import re
from collections.abc import Mapping
from typing import Any

DOWNLOADS = "~/.cache/pu-bench"  # the default `dataset.root`, which is the same on every machine
# From the root, a drive or the home folder to the last separator. A URL, `test/f1` or a regular
# expression such as `\w+` is not one.
_FOLDERS = re.compile(
    r"""
    (?: file:// | (?P<key> [{,][ ]*[\w.]+: ) (?!//) | (?<![\w:/\\.~})\]]) )  # Hydra has {file:/a}
    (?: /+ | (?: ~\w* | [A-Za-z]: | \\{2,}[\w.-]{2,} ) [/\\]+ ) (?=[^\s/\\])  # the root
    (?:
        (?: (?! ['"]?,[ ]*(?:[\w.]+:)?['"]?[/~] ) [^/\\\n]  # not into the next path of a list
          | \\[ ,:=()\[\]{}]  # what Hydra escapes
        )+
        (?: /+ | \\+(?![ ,:=)\]}]) ) (?=[^\s/\\'"])
    )*
    """,
    re.VERBOSE,
)


def without_folders(value: Any) -> Any:
    """Each absolute path, in a text or at any depth of a config, is cut to its last name.

    Examples
    --------
    >>> without_folders({"file": "/home/ada/my data/a.csv", "metric": "test/f1"})
    {'file': 'a.csv', 'metric': 'test/f1'}
    """
    if isinstance(value, Mapping):
        return {key: without_folders(item) for key, item in value.items()}
    if isinstance(value, list | tuple):
        return type(value)(map(without_folders, value))
    is_text = isinstance(value, str) and value != DOWNLOADS
    return _FOLDERS.sub(r"\g<key>", value) if is_text else value
