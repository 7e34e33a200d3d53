"""Run the named benchmarks, or those of speed, each in a process of its own."""

import subprocess
import sys

import torch

SPEED = ["training", "toolbox", "sweep", "reproduce", "board", "scaling", "trials"]
OTHERS = ["artifacts", "sparse", "stack", "noise", "table", "first_product", "defaults"]
OTHERS += ["criterion", "table_shapes", "review", "marks", "labeling_test", "own_table"]

processor = torch.cpu.get_capabilities()["cpu_name"]
print(f"{processor}, {torch.backends.cpu.get_cpu_capability()}, {torch.get_num_threads()} threads")
for name in sys.argv[1:] or SPEED:
    if name not in SPEED + OTHERS:
        sys.exit(f"error: no benchmark {name!r}; choose from {', '.join(SPEED + OTHERS)}")
    print(f"== {name} ==", flush=True)
    if code := subprocess.call([sys.executable, "-u", "-m", f"scripts.benchmarks.{name}"]):
        sys.exit(code)
