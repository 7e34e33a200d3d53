"""Time whole commands, from a cold start."""

import os
import subprocess
import sys
import time
from pathlib import Path

CHECKOUT = Path(__file__).parents[2]


def timed(folder: Path, module: str, words: str) -> dict[str, float]:
    """When each line of output came, by its first word, and when the process `ended`.

    It also has the process's `cpu` seconds, and its peak `memory` in bytes.
    """
    unset = ("MLFLOW_TRACKING_URI", "PYTHONDONTWRITEBYTECODE")
    environment = {name: value for name, value in os.environ.items() if name not in unset}
    environment["MLFLOW_DISABLE_TELEMETRY"] = "true"
    environment["PYTHONPATH"] = str(CHECKOUT)  # so that `scripts` is found from `folder`
    command, start = [sys.executable, "-u", "-m", module, *words.split()], time.perf_counter()
    with subprocess.Popen(
        command,
        cwd=folder,
        env=environment,
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    ) as process:
        lines = [(line, time.perf_counter() - start) for line in process.stdout or ()]
        _, status, usage = os.wait4(process.pid, 0)
        process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        raise SystemExit("".join(line for line, _ in lines[-20:]))
    moments = {line.partition(" ")[0]: moment for line, moment in lines}
    memory = usage.ru_maxrss * (1 if sys.platform == "darwin" else 1024)
    spent = {"cpu": usage.ru_utime + usage.ru_stime, "memory": memory}
    return moments | spent | {"ended": time.perf_counter() - start}
