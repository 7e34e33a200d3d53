"""Take a machine's folders out of settings, so that runs can be shared."""

import re
from collections.abc import Mapping
from typing import Any

# From the root, a drive or the home folder to the last separator. A URL or `test/f1` is not one.
_FOLDERS = re.compile(
    r"""(?:file://|(?<![\w:/\\.~})\]]))(?:~\w*|[A-Za-z]:)?[/\\]+(?=[^\s/\\])"""
    r"""(?:(?:(?!['"]?, *['"]?[/~])[^/\\\n])+[/\\]+(?=[^\s/\\'"]))*"""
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
    return _FOLDERS.sub("", value) if isinstance(value, str) else value
