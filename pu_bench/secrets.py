"""A secret lives in the environment, and a config holds only its reference, `${oc.env:NAME}`.

So whatever is printed, logged, pickled or exported from a config has no secret to leak. A value is
read where it is used: by `components.build` for a user's code, and by the store for its address.
"""

import os
import re
import zlib
from collections.abc import Mapping

REFERENCE = re.compile(r"\$\{oc\.env:(\w+)\}")
OURS = "PU_BENCH_SECRET_"  # how a variable's name starts if it holds a password that was typed
MASK = "***"
SHORTEST = 6  # a shorter value would be found inside ordinary words
# The passwords in a URL. They are typed as they are, so one runs to the last @, whatever it holds.
IN_URL = (
    re.compile(
        r"""(?P<before> :// (?: \$\{[^}]*\} | [^:/\s{] )* : )
        (?! \d+ (?: [\s,'"\]] | /[^@]*[?\s] ) )  # a port, with an @ further on
        (?P<secret> (?: (?!://) . )+ ) (?= (?P<host> @[^/\s'",?\]]* ) )""",
        re.VERBOSE,
    ),
    re.compile(r"""(?P<before>https?://)(?P<secret>[^:/@\s{]+)(?=(?P<host>@[^/\s'",?\]]*))"""),
    re.compile(
        r"""(?P<before> [?&;]
        (?: [\w-]* (?:password|pwd|token|secret|signature|(?:api|access)[_-]?key) | key )
        \\?= )
        (?P<secret> [^&'"\s]+ ) (?P<host>)""",
        re.VERBOSE | re.IGNORECASE,
    ),
)
NAMED_AS_SECRET = re.compile(
    r"(?i:(api|access|private|secret)[_-]?key|(^|[._])(token|secret|password|credentials?|authorization))$"
    r"|(^|_)KEY$"
)
UNUSUAL = re.compile(r"(?=.*\d)(?=.*[A-Za-z])[^\s/~.]{12,}")

_references: dict[str, str] = {}  # by the value of each secret that this process has met


def reference_to(variable: str) -> str:
    reference = f"${{oc.env:{variable}}}"
    _references[os.environ[variable]] = reference
    return reference


def with_passwords_moved(text: str, is_override: bool = False) -> str:
    """The text, with each password of a URL moved to the environment, and a reference in its place.

    Examples
    --------
    >>> kept = with_passwords_moved("postgresql://ada:a/b#c@db/runs")
    >>> "a/b#c" in kept, revealed(kept)
    (False, 'postgresql://ada:a/b#c@db/runs')
    """

    def moved(found: re.Match[str]) -> str:
        if "${" in found["secret"]:
            return found[0]
        # Named for its place and not its value, so that the name tells nothing of it.
        url = found.string[: found.end("before")].rpartition("://")[2] + found["host"]
        variable = f"{OURS}{zlib.crc32(url.encode(errors='replace')):08X}"
        escapes = r"""\\(['"()\[\]{}:=, ])"""  # Hydra's
        secret = re.sub(escapes, r"\1", found["secret"]) if is_override else found["secret"]
        while os.environ.setdefault(variable, secret) != secret:  # a sweep may have several
            variable += "_"
        return found["before"] + reference_to(variable)

    for pattern in IN_URL if "://" in text else ():
        text = pattern.sub(moved, text)
    return text


def revealed(text: str) -> str:
    """The text, with each reference replaced by its value."""

    def value(found: re.Match[str]) -> str:
        if found[1] not in os.environ:
            meaning = ", which stands for the password in a URL," * found[1].startswith(OURS)
            raise LookupError(f"the environment variable {found[1]}{meaning} is not set")
        reference_to(found[1])
        return os.environ[found[1]]

    return REFERENCE.sub(value, text)


def concealed(text: str) -> str:
    """Text that other code wrote, such as an error, without the secrets that it was given."""
    return without_passwords(with_references(text))


def with_references(text: str) -> str:
    """The text, with each secret that this process has met replaced by its reference."""
    for value in sorted(_references, key=len, reverse=True):
        text = text.replace(value, _references[value]) if len(value) >= SHORTEST else text
    return text


def is_plain_word(value: str, *names: str) -> bool:
    """Whether a value is a choice such as `rbf`, under names that do not suggest a secret."""
    is_suspect = re.search("key|token|secret|pass|pw|auth|cred", " ".join(names), re.IGNORECASE)
    return bool(re.fullmatch("[a-z_]{1,12}", value)) and not is_suspect


def likely_secrets(settings: Mapping[str, str]) -> set[str]:
    """The values that may be secrets, among settings that were not recorded by reference.

    They are those whose name says so, those that an environment variable holds, and URLs' passwords.

    Examples
    --------
    >>> sorted(likely_secrets({"api_key": "sk-123456", "token_pattern": "[a-z]+'s"} | {
    ...     "steps": "[{'token': 'abcdefg'}]"}) - likely_secrets({}))
    ['abcdefg', 'sk-123456']
    """
    text = "\n".join(settings.values())
    inner = re.findall(r"'([\w-]+)': '([^']+)'", text)  # a list of nodes is logged as one text
    pairs = (*settings.items(), *inner, *os.environ.items())
    named = {value for name, value in pairs if NAMED_AS_SECRET.search(name)}
    # An ordinary word, a number or a path may be in the environment by chance.
    unusual = {value for value in os.environ.values() if value in text and UNUSUAL.fullmatch(value)}
    in_urls = {found["secret"] for each in IN_URL if "://" in text for found in each.finditer(text)}
    found = named | unusual | in_urls
    return {value for value in found if len(value) >= SHORTEST and "${" not in value}


def without_passwords(text: str) -> str:
    """The text for a reader, with a mask for each password of a URL.

    Examples
    --------
    >>> without_passwords("http://ada:a#b@lab:5000/?token=c and http://lab:5000/a?to=ada@lab")
    'http://ada:***@lab:5000/?token=*** and http://lab:5000/a?to=ada@lab'
    """

    def masked(found: re.Match[str]) -> str:
        is_reference = "${" in found["secret"] and OURS not in found["secret"]
        return found[0] if is_reference else found["before"] + MASK

    for pattern in IN_URL if "://" in text else ():
        text = pattern.sub(masked, text)
    return text
