"""The address of a server or a database, and a quick first word with it.

MLflow retries a database for 100 seconds, and waits a minute for each answer of a server.
"""

import re
from urllib.parse import quote

from pu_bench.secrets import revealed, with_passwords_moved, without_passwords

PATIENCE = 4  # seconds


def address_and_name(uri: str) -> tuple[str, str]:
    """The URI as a library can read it, and as it may be shown.

    Examples
    --------
    >>> address_and_name("https://ada:a/b#c@lab/mlflow")
    ('https://ada:a%2Fb%23c@lab/mlflow', 'https://lab/mlflow')
    """
    kept = with_passwords_moved(uri)

    def encoded(reference: re.Match[str]) -> str:
        return quote(revealed(reference[0]), safe="%+")  # it may be encoded already

    name = re.sub(r"(?<=://)[^/?]*@", "", without_passwords(kept))
    return revealed(re.sub(r"\$\{oc\.env:\w+\}", encoded, kept)), name


def greet_server(uri: str) -> None:
    """Raise ConnectionError if nothing answers. Any answer will do, for MLflow's client to judge."""
    import requests

    try:
        requests.get(f"{uri.rstrip('/')}/health", timeout=PATIENCE, allow_redirects=False)
    except requests.exceptions.SSLError:  # MLflow may have been given a certificate for it
        return
    except requests.Timeout:
        raise ConnectionError(f"it gave no answer in {PATIENCE} seconds") from None
    except requests.RequestException as error:
        raise ConnectionError(f"it cannot be reached ({error})") from None


def greet_database(uri: str) -> None:
    """Connect once, which raises SQLAlchemy's error for a wrong password or address."""
    from sqlalchemy import NullPool, create_engine, make_url

    url = make_url(uri)
    takes_timeout = url.get_driver_name() in ("psycopg", "psycopg2", "pymysql", "mysqldb")
    timeout = {"connect_timeout": PATIENCE} if takes_timeout else {}
    create_engine(url, poolclass=NullPool, connect_args=timeout).connect().close()
