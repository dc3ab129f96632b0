import argparse
import json
from importlib import import_module
from pathlib import Path
from pkgutil import iter_modules

names = [m.name for m in iter_modules([Path(__file__).parent]) if not m.ispkg and m.name[0] != "_"]
parser = argparse.ArgumentParser(prog="python -m benchmarks", description="Run one benchmark.")
parser.add_argument("name", choices=names)
parser.add_argument("--json", action="store_true", help="print one JSON object")
arguments = parser.parse_args()

figures = import_module(f"benchmarks.{arguments.name}").run()
if arguments.json:
    print(json.dumps(figures))
else:
    for name, value in figures.items():
        print(f"{name:<60} {value if value is None else round(value, 3)}")
