"""The manual's examples are run as written. docs/contributing.md says how to write one."""

import json
import os
import re
import shlex
import shutil
import subprocess
import sys
from contextlib import ExitStack
from pathlib import Path
from zipfile import ZipFile

import pytest
from django.core.management import load_command_class
from huggingface_hub.constants import HF_HOME

from clipjury.media.synthetic import draw_video
from tests.conftest import ROOT
from tests.site import Site
from tests.system.manual import PAGES, Page

STEP_DONE = "\x1e"
SHOWN_ADDRESS = "http://127.0.0.1:8000"


def follow(page, site):
    """Run a page's examples in one shell, and compare the output that it shows."""
    steps = [(b.place, *step) for b in page.programs if not b.excused for step in b.steps]
    script = "".join(f"{code}printf {STEP_DONE}\n" for _, code, _ in steps)
    done = subprocess.run(
        ["bash", "-euo", "pipefail", "-c", script.replace(SHOWN_ADDRESS, site.url)],
        cwd=site.home.parent,
        env=site.environment,
        stdin=subprocess.DEVNULL,
        capture_output=True,
        text=True,
    )
    *outputs, unfinished = done.stdout.replace(site.url, SHOWN_ADDRESS).split(STEP_DONE)
    assert done.returncode == 0, f"{steps[len(outputs)][0]} failed:\n{unfinished}{done.stderr}"
    assert "Traceback" not in done.stderr
    for (place, code, shown), output in zip(steps, outputs, strict=True):
        if shown is not None:
            pattern = ".*".join(map(re.escape, shown.strip().split("…")))
            assert re.fullmatch(pattern, output.strip(), re.DOTALL), f"{place}: {code}{output}"


def site_in(folder):
    (folder / ".curlrc").write_text("fail\nsilent\nshow-error\nnoproxy = 127.0.0.1\n")
    return Site(
        folder / "home",
        PATH=os.pathsep.join([str(Path(sys.executable).parent), os.environ["PATH"]]),
        CURL_HOME=str(folder),
        XDG_CACHE_HOME=str(folder / "cache"),
        HF_HOME=HF_HOME,  # which would otherwise move with the cache, and be downloaded again
    )


@pytest.fixture(scope="module")
def reader(tmp_path_factory):
    """The folder of a reader who had footage and marks, and has followed admin.md."""
    folder = tmp_path_factory.mktemp("reader")
    videos = {f"clips/clip-{number}.mp4": "NF"[number % 2] for number in range(6)}
    others = {"new.mp4": "F", "dataset/Fight/a.mp4": "F", "dataset/NonFight/b.mp4": "N"}
    for seed, (name, label) in enumerate((videos | others).items()):
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        draw_video(folder / name, [(label, 2000)], seed)
    labels = {Path(name).stem: label for name, label in videos.items()}
    marks = [f"{v},script-{n},0,2,{label}\n" for v, label in labels.items() for n in range(4)]
    (folder / "marks.csv").write_text("video,labeller,start,end,class\n" + "".join(marks))
    (folder / "index.csv").write_text("video,group\n" + "".join(f"{v},{v}\n" for v in labels))

    site = site_in(folder)
    follow(PAGES["admin.md"], site)
    site.run("export", "Fights", "build", "--out", "build.zip")
    with ZipFile(folder / "build.zip") as archive:
        archive.extractall(folder / "build")
    return site


def test_the_admins_example_ends_with_a_table_and_a_trained_run(reader):
    assert len((reader.home.parent / "table.csv").read_text().splitlines()) == 1 + 6
    assert list((reader.home / "files").rglob("*.safetensors"))


def pages_with_examples():
    return [
        name
        for name, page in PAGES.items()
        if name != "admin.md" and not all(block.excused for block in page.programs)
    ]


@pytest.mark.parametrize("name", pages_with_examples())
def test_a_pages_examples_run_and_print_what_it_shows(name, reader, tmp_path):
    shutil.copytree(reader.home.parent, tmp_path, dirs_exist_ok=True)
    site, page = site_in(tmp_path), PAGES[name]
    with ExitStack() as stack:
        if any("curl " in block.text for block in page.programs):
            if not shutil.which("curl"):
                pytest.skip("needs curl: apt install curl")
            stack.callback(site.start("--no-workers").stop)
        follow(page, site)


@pytest.mark.parametrize(
    "example",
    [
        "```sh\nfalse | cat\ntrue\n```",
        "```console\n$ echo one two\none … three\n```",
        "```python\nraise SystemExit(1)\n```",
    ],
)
def test_a_wrong_example_fails_at_its_line(example, tmp_path):
    (tmp_path / "wrong.md").write_text(f"# Title\n\n```sh\ntrue\n```\n\n{example}\n")
    with pytest.raises(AssertionError, match=r"wrong\.md, line 7"):
        follow(Page(tmp_path / "wrong.md"), site_in(tmp_path))


def check_clipjury(command, *options):
    load_command_class("annotator", command).create_parser("clipjury", command).parse_args(options)


def check_python(*words):
    from training.__main__ import _parser

    module, *options = words[words.index("-m") + 1 :]
    assert module == "training"
    _parser().parse_args(options)


def check_make(*words):
    subprocess.run(["make", "--dry-run", *words], cwd=ROOT, check=True, capture_output=True)


def check_docker(compose, *words):
    if not shutil.which("docker-compose"):
        pytest.skip("needs docker-compose: micromamba install -c conda-forge docker-compose")
    assert compose == "compose"
    # Its options are parsed, and nothing is started. Any later, `run` would pass --help on.
    end = 1 + next(index for index, word in enumerate(words) if word in ("up", "run"))
    command = ["docker-compose", *words[:end], "--help", *words[end:]]
    subprocess.run(command, cwd=ROOT, check=True, capture_output=True)


def check_pytest(option, marker):
    assert option == "-m"
    assert f'"{marker}: ' in (ROOT / "pyproject.toml").read_text()


CHECKS = {
    "clipjury": check_clipjury,
    "python": check_python,
    "torchrun": check_python,
    "make": check_make,
    "docker": check_docker,
    "pytest": check_pytest,
    "echo": lambda *_: None,
}
EXCUSED = [block for page in PAGES.values() for block in page.programs if block.excused]


@pytest.mark.parametrize("block", EXCUSED, ids=lambda block: block.place)
def test_an_example_that_cannot_run_here_still_parses(block):
    for code, _ in block.steps:
        for line in code.replace("\\\n", " ").splitlines():
            bare = re.sub(r"^(\w+=\S+ )+| > \S+", "", line)
            program, *words = shlex.split(bare, comments=True)
            CHECKS[program](*words)


@pytest.mark.parametrize("name", PAGES)
def test_every_other_block_is_data_that_can_be_read(name, tmp_path):
    for block in PAGES[name].blocks:
        if block.language == "json":
            json.loads(block.text)
        elif block.language == "csv":
            (tmp_path / "example.csv").write_text(block.text)
            command = "vote" if "labeller" in block.text else "split"
            assert Site(tmp_path / "home").run(command, "example.csv").stdout
        else:
            assert block in PAGES[name].programs, f"{block.place}: name its language"
            assert block.steps, f"{block.place}: start each command with $"
