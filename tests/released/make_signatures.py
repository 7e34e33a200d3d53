"""Print the arguments of each `_target_` and exported function of the installed pu-bench."""

import inspect
import json
import pkgutil
import re
from pathlib import Path

import pu_bench.configs

if __name__ == "__main__":
    configs = "".join(
        p.read_text() for p in Path(pu_bench.configs.__file__).parent.glob("*/*.yaml")
    )
    paths = {*re.findall(r"_target_: (pu_bench\S+)", configs), "pu_bench.data.datasets.Dataset"}
    paths |= {f"pu_bench.{name}" for name in pu_bench.__all__}
    lines = []
    for path in sorted(paths):
        arguments = inspect.signature(pkgutil.resolve_name(path)).parameters
        written = {name: str(a.replace(annotation=a.empty)) for name, a in arguments.items()}
        lines.append(f"  {json.dumps(path)}: {json.dumps(written)}")
    print("{", ",\n".join(lines), "}", sep="\n")
