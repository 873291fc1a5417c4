"""Print each section's table as Markdown."""

import argparse
import importlib
import os
import platform
import sys
from pathlib import Path

SECTIONS = ["peers", "service", "own", "energies", "reach", "stopping", "trust", "wide"]

parser = argparse.ArgumentParser("python -m benchmarks", description=__doc__)
parser.add_argument("sections", nargs="*", metavar="SECTION", help=", ".join(SECTIONS))
parser.add_argument("--quick", action="store_true", help="smaller sizes and fewer runs")
parser.add_argument("--instances", type=Path, help="a folder of Gset and DIMACS clique files")
parser.add_argument("--only", default="", help="run the cases whose name holds this")
arguments = parser.parse_args()

os.environ["OPENBLAS_NUM_THREADS"] = os.environ["OMP_NUM_THREADS"] = "1"  # equal cores for all
sys.path.insert(0, str(Path(__file__).parent.parent / "tests"))  # for its harness of processes
importlib.import_module("planted_service.processes.roles").compile_kernels()
importlib.import_module("planted.local")

print(f"{platform.machine()}, {os.cpu_count()} cores, Python {platform.python_version()}")
for section in arguments.sections or SECTIONS:
    module = importlib.import_module(f"benchmarks.{section}")
    print(f"\n## {section}\n\n| {' | '.join(module.COLUMNS)} |\n|{' --- |' * len(module.COLUMNS)}")
    for case in module.CASES:
        for row in case(arguments) if arguments.only in case.__name__ else ():
            print(f"| {' | '.join(row)} |", flush=True)
