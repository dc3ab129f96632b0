"""The `clipjury` command, which is also `manage.py`."""

import gc
import io
import os
import sys

from clipjury.errors import ClipjuryError

COMMANDS = {
    "serve": "run the web app and its workers",
    "demo": "make a synthetic project to look around in, then serve",
    "worker": "run one Celery worker",
    "project": "make a project",
    "member": "add a member, and print their invitation link",
    "token": "print a new API token",
    "add": "add videos",
    "import": "import marks or a table",
    "export": "export labels, a build, clips or a release",
    "build": "freeze the table into samples and a split",
    "train": "train a model on the latest build, and score it",
    "classify": "score each window of new videos with a trained run",
    "backup": "write everything to one file, even while serving",
    "restore": "fill an empty data folder or database from a backup",
    "doctor": "check that everything works",
    "vote": "marks in, table out; needs no project",
    "agreement": "marks in, agreement out; needs no project",
    "rebuild": "a release in, a build's folder out; needs no project",
    "split": "a table in, with samples and sides out; needs no project",
}
# These touch no data folder, and start without Django's settings.
ON_FILES = {"vote", "agreement", "rebuild", "split"}


def main() -> None:
    gc.set_threshold(20_000)  # with the usual 700, a large vote spends a third of its time there
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(encoding="utf-8", newline="")
    try:
        _dispatch(["clipjury", *sys.argv[1:]])
        sys.stdout.flush()
    except BrokenPipeError:
        # The reader has had enough, as `head` does. Python must not try to flush again.
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        sys.exit(1)
    except ClipjuryError as error:
        sys.exit(f"clipjury: {error}")
    except OSError as error:
        sys.exit(
            f"clipjury: {error.filename}: {error.strerror}"
            if error.filename
            else f"clipjury: {error}"
        )
    except KeyboardInterrupt:
        sys.exit(130)


def _dispatch(argv: list[str]) -> None:
    if argv[1:] in ([], ["help"], ["-h"], ["--help"]):
        print("usage: clipjury COMMAND [options]\n")
        print("\n".join(f"  {name:<11}{summary}" for name, summary in COMMANDS.items()))
        print("\n`clipjury COMMAND --help` gives its options. CLIPJURY_HOME is the data folder.")
    elif argv[1] == "--version":
        from importlib.metadata import version

        print(version("clipjury"))
    elif argv[1] in ON_FILES:
        from django.core.management import load_command_class

        load_command_class("annotator", argv[1]).run_from_argv(argv)
    else:
        from django.core.management import execute_from_command_line

        os.environ["DJANGO_SETTINGS_MODULE"] = "annotator.settings"
        execute_from_command_line(argv)


if __name__ == "__main__":
    main()
