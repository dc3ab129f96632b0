"""Installed outside the checkout, with no Node and no FFmpeg on the PATH, the whole path runs.

The dependencies are borrowed from this environment, since torch alone is gigabytes.
"""

import csv
import json
import re
import subprocess
import sys
import sysconfig
import venv
from pathlib import Path
from random import Random

import httpx
import pytest

from tests.conftest import ROOT
from tests.site import Site
from tests.system.work import rows


def installed(folder, requirement):
    venv.create(folder / "venv", symlinks=True)
    python = folder / "venv" / "bin" / "python"
    (packages,) = (folder / "venv" / "lib").glob("*/site-packages")
    (packages / "borrowed.pth").write_text(sysconfig.get_path("purelib"))
    only_it = ["--quiet", "--no-deps", "--no-build-isolation", "--ignore-installed"]
    subprocess.run([python, "-m", "pip", "install", *only_it, requirement], check=True, cwd=folder)
    where = [python, "-c", "import annotator; print(annotator.__file__)"]
    assert Path(subprocess.check_output(where, cwd=folder, text=True)).is_relative_to(packages)
    return Site(folder / "home", [python.with_name("clipjury")], PATH=str(python.parent))


def script_ballots(index, lengths, path):
    """Four ballots a clip, with 100 ms of jitter, and one in ten naming the other class."""
    random = Random(0)
    with path.open("w", newline="") as file:
        out = csv.writer(file)
        out.writerow(["video", "labeller", "start", "end", "class"])
        for row in index:
            for labeller in range(4):
                label = (
                    row["class"] if random.random() > 0.1 else {"F": "N", "N": "F"}[row["class"]]
                )
                start = max(0, random.uniform(-0.1, 0.1))
                end = lengths[row["video"]] + random.uniform(-0.1, 0.1)
                out.writerow(
                    [row["video"], f"script-{labeller}", round(start, 3), round(end, 3), label]
                )


def test_from_a_wheel_real_fights_are_learnt_on_unseen_groups(tmp_path, shared_data):
    build = [sys.executable, "-m", "build", "--wheel", "--no-isolation", "--outdir", tmp_path, ROOT]
    subprocess.run(build, check=True, capture_output=True)
    site, fights = installed(tmp_path, next(tmp_path.glob("*.whl"))), shared_data / "fights"

    site.run("project", "Fights", "--classes", "N,F")
    site.run("add", "Fights", fights / "clips", "--index", fights / "index.csv")
    videos = rows(site.run("export", "Fights", "videos").stdout)
    lengths = {row["video"]: float(row["duration"]) for row in videos}
    script_ballots(rows((fights / "index.csv").read_text()), lengths, tmp_path / "marks.csv")
    site.run("import", "Fights", "marks.csv")

    built = json.loads(site.run("build", "Fights", "--json").stdout)
    assert sum(sum(side.values()) for side in built["instances"].values()) >= 190
    result = json.loads(site.run("train", "Fights", "--json").stdout)
    assert sum(map(sum, result["sample_confusion"])) == sum(built["samples"]["val"].values())
    # Guessing gets 65 % of 40 clips right once in 25 times.
    assert result["sample_accuracy"] >= 0.65


def test_from_a_git_url_the_pages_and_their_assets_are_served(tmp_path, clips):
    if not (ROOT / ".git").exists():
        pytest.skip("needs a git checkout")
    with installed(tmp_path, f"git+file://{ROOT}") as site:
        project = site.project(clips[:1], roles={"only": "labeller"})
        person = site.people["only"]
        editor = person.send("POST", f"/projects/{project['id']}/next/", follow_redirects=True)
        assets = re.findall(r'"(/static/[^"]+)"', editor.text)
        assert any(asset.endswith("editor.js") for asset in assets)
        assert {httpx.get(site.url + a, trust_env=False).status_code for a in assets} == {200}
