"""The commands of the documented interface, each in a process of its own."""

import json
import sqlite3
from contextlib import closing

import pytest

from tests.site import Site
from tests.system.work import rows

MARKS = """video,labeller,start,end,class,duration
street,a,10,20,F,100
street,b,12,22,F,100
street,c,11,19,F,100
street,d,,,,100
square,a,10,13,F,100
square,b,10,13,F,100
square,c,11.5,14.5,F,100
square,d,11.5,14.5,F,100
"""


@pytest.fixture
def site(tmp_path):
    (tmp_path / "marks.csv").write_text(MARKS)
    return Site(tmp_path / "home")


def stretches(done):
    return [(row["video"], row["start"], row["end"]) for row in rows(done.stdout)]


def test_vote_needs_no_data_folder_and_agrees_with_a_project(site):
    table = [("square", "11.5", "13"), ("street", "12", "19")]
    assert stretches(site.run("vote", "marks.csv")) == table
    assert stretches(site.run("vote", "marks.csv", "--disputes")) == [
        *(("square", "10", "11.5"), ("square", "13", "14.5"))
    ]
    assert not site.home.exists()

    site.run("project", "Crowds")
    assert site.run("import", "crowds", "marks.csv").stdout == ""
    assert stretches(site.run("export", "Crowds", "table")) == table


def test_the_five_scorers_give_the_known_answers(site, shared_data):
    marks = shared_data / "five-scorers" / "marks.csv"
    assert len(rows(site.run("vote", marks).stdout)) == 2587
    assert len(rows(site.run("vote", marks, "--disputes").stdout)) == 387
    done = site.run("agreement", marks, "--json")
    assert json.loads(done.stdout)["fleiss_kappa"] == pytest.approx(0.6960, abs=5e-5)
    assert "from 0 to the last mark" in done.stderr


def test_split_gives_the_papers_rows_their_samples(site, shared_data):
    split = rows(site.run("split", shared_data / "paper" / "table-1.csv").stdout)
    assert [int(row["samples"]) for row in split] == [60, 18, 1, 4, 3]
    assert len({(row["video"], row["side"]) for row in split}) == 3


def test_split_keeps_a_group_on_one_side(site, tmp_path):
    lines = [f"video-{number},0,10,F,group-{number // 2},kept" for number in range(20)]
    (tmp_path / "table.csv").write_text("\n".join(["video,start,end,class,group,note", *lines]))
    split = rows(site.run("split", "table.csv").stdout)
    assert len({(row["group"], row["side"]) for row in split}) == 10
    assert sum(row["side"] == "val" for row in split) == 4
    assert {row["note"] for row in split} == {"kept"}


def test_member_prints_a_link_and_token_a_token_and_nothing_else(site):
    site.run("project", "Birds", "--classes", "song,call", "--labellers", "3")
    link = site.run("member", "Birds", "lead", "--role", "lead").stdout
    assert link.startswith("http://127.0.0.1:8000/join/")
    assert len(link.split()) == len(site.run("token", "lead").stdout.split()) == 1


@pytest.mark.parametrize(
    ("arguments", "complaint"),
    [
        (["vote", "absent.csv"], "absent.csv"),
        (["split", "marks.csv"], "holds marks"),
        (["export", "Nowhere", "table"], "no project called 'Nowhere'"),
        (["project", "Twins", "--classes", "a,A"], "already a class"),
        (["token", "nobody"], "Nobody is called"),
        (["doctor", "--youtube", "@channel"], "one video"),
        (["restore", "marks.csv"], "no whole clipjury backup"),
    ],
)
def test_a_failure_is_a_plain_message(site, arguments, complaint):
    done = site.run(*arguments, check=False)
    assert (done.returncode, done.stdout) == (1, "")
    assert complaint in done.stderr


def test_a_damaged_database_is_a_plain_message(site):
    (site.home / "database").mkdir(parents=True)
    (site.home / "database" / "clipjury.sqlite3").write_text("not a database " * 10)
    assert "database could not be used" in site.run("token", "lead", check=False).stderr


def test_an_older_program_refuses_newer_data(site):
    site.run("project", "Crowds")
    with (
        closing(sqlite3.connect(site.home / "database" / "clipjury.sqlite3")) as database,
        database,
    ):
        database.execute(
            "INSERT INTO django_migrations (app, name, applied) "
            "VALUES ('annotator', '9999_future', '2099-01-01')"
        )
    assert "newer clipjury" in site.run("export", "Crowds", "table", check=False).stderr


def test_an_upgrade_first_saves_a_copy_of_the_embedded_database(site):
    site.run("project", "Crowds")
    site.run("migrate", "sessions", "zero")
    site.run("project", "Upgraded")
    (copy,) = (site.home / "database").glob("before-upgrade-*")
    with closing(sqlite3.connect(copy)) as database:
        assert database.execute("SELECT name FROM annotator_project").fetchall() == [("Crowds",)]


def test_doctor_passes_until_a_stored_file_goes_missing(site, clips):
    site.run("project", "Crowds")
    site.run("add", "Crowds", clips[0])
    assert "FAILED" not in site.run("doctor").stdout
    next((site.home / "files").rglob("original")).unlink()
    done = site.run("doctor", check=False)
    assert done.returncode == 1
    assert "FAILED stored files: 1 of" in done.stdout
