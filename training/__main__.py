"""`python -m training`: JSON Lines on standard output, everything else on standard error."""

import argparse
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import redirect_stdout
from pathlib import Path
from typing import get_args

import platformdirs
import torch
from pydantic import BaseModel

from clipjury.errors import ClipjuryError
from clipjury.formats.progress import Checked, Event, Failed, Hardware
from clipjury.formats.run import CONFIG, ModelName, RunConfig
from clipjury.formats.windows import window_line
from training import runs
from training.check import check
from training.classify import classify
from training.export import write_onnx
from training.failures import plain_cause
from training.survey import survey
from training.validate import validate
from training.weights import Weights
from training.world import World, best_device, joined

Write = Callable[[BaseModel | str], None]


def main(argv: Sequence[str] | None = None) -> int:
    arguments, results = _parser().parse_args(argv), sys.stdout

    def write(line: BaseModel | str) -> None:
        text = line if isinstance(line, str) else f"{line.model_dump_json(ensure_ascii=True)}\n"
        print(text, end="", file=results, flush=True)

    with redirect_stdout(sys.stderr):  # some libraries print
        try:
            return arguments.command(arguments, write)
        except KeyboardInterrupt:
            return 130
        except BrokenPipeError:  # the reader has gone, as with `| head`
            os.dup2(os.open(os.devnull, os.O_WRONLY), results.fileno())
            return 1
        except Exception as error:
            message = plain_cause(error)
            print(message)
            if arguments.command is _run:
                write(Failed(message=message))
            return 1


def _run(arguments: argparse.Namespace, write: Write) -> int:
    build, cache = arguments.build, arguments.cache
    with joined() as world:

        def emit(event: Event) -> None:
            if world.leads:
                write(event)

        if "stretches" in arguments:
            survey(build, arguments.stretches, arguments.trained, cache, world, emit)
        elif "trained" in arguments:
            validate(build, arguments.run, arguments.trained, cache, world, emit)
        else:
            run = arguments.run
            saved = RunConfig.read(run / CONFIG) if (run / CONFIG).exists() else RunConfig()
            runs.train(build, run, _overridden(saved, arguments), cache, world, emit)
    return 0


def _overridden(config: RunConfig, arguments: argparse.Namespace) -> RunConfig:
    given = {key: value for key, value in vars(arguments).items() if key in RunConfig.model_fields}
    return RunConfig.checked(config.model_dump() | given)


def _classify(arguments: argparse.Namespace, write: Write) -> int:
    weights, device, status = Weights.read(arguments.file), best_device(), 0
    weights.model.to(device)  # a problem with the model is not a problem of each video
    for source in arguments.videos:
        try:
            for window in classify(weights, source, device):
                write(window_line(source.stem, window))
        except ClipjuryError as error:
            print(f"{source}: {error}")
            status = 1
    return status


def _onnx(arguments: argparse.Namespace, write: Write) -> int:
    write_onnx(Weights.read(arguments.file), arguments.out)
    return 0


def _check(arguments: argparse.Namespace, write: Write) -> int:
    world, status = World(), 0
    config = _overridden(RunConfig(), arguments)
    for name in [config.model] if "model" in arguments else get_args(ModelName):
        try:
            ok, message = True, check(config.model_copy(update={"model": name}), world)
        except Exception as error:
            ok, message, status = False, plain_cause(error), 1
        write(Checked(model=name, device=world.describe(), ok=ok, message=message))
    return status


def _device(arguments: argparse.Namespace, write: Write) -> int:
    count = torch.cuda.device_count() if torch.cuda.is_available() else 0
    write(Hardware(gpus=[torch.cuda.get_device_name(index) for index in range(count)]))
    return 0


def _parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(prog="python -m training")
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def add(name: str, command: Callable[..., int], text: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=text, description=text)
        added.set_defaults(command=command)
        return added

    train = add("train", _run, "Train on a build, or resume. Flags override RUN/config.json.")
    again = add("validate", _run, "Score a trained run on another build.")
    scan = add("survey", _run, "Score stretches with models that did not train on their groups.")
    for each, second in (train, "run"), (again, "run"), (scan, "stretches"):
        each.add_argument("build", type=Path, metavar="BUILD")
        each.add_argument(second, type=Path, metavar=second.upper())
        each.add_argument(
            "--cache",
            type=Path,
            default=platformdirs.user_cache_path("clipjury"),
            metavar="DIR",
            help="Where the quick model keeps features. Default: %(default)s",
        )
    for each in again, scan:
        each.add_argument("--trained", type=Path, required=True, metavar="OLD_RUN")

    scoring = add("classify", _classify, "Score each window of each video.")
    onnx = add("onnx", _onnx, "Export weights as ONNX.")
    for each in scoring, onnx:
        each.add_argument("file", type=Path, metavar="WEIGHTS")
    scoring.add_argument("videos", type=Path, nargs="+", metavar="FILE")
    onnx.add_argument("out", type=Path, metavar="OUT")

    trial = add("check", _check, "Run one training step of each model, or of --model.")
    add("device", _device, "List this machine's GPUs.")
    RunConfig.add_flags(train)
    RunConfig.add_flags(trial)
    return parser


if __name__ == "__main__":
    sys.exit(main())
