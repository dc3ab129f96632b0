"""What a finished run shows, and to whom."""

import pytest
from django.db import connection
from django.test.utils import CaptureQueriesContext
from django.urls import reverse

from annotator import storage
from annotator.actions import classifications, members, oversight
from annotator.models import Role, Sighting
from annotator.pipelines.train_results import new_key
from clipjury.algorithms.smoothing import Scored
from clipjury.formats.run import RunConfig
from clipjury.formats.windows import window_line
from tests.app.running import crowd_build, names_on, scripted_run

N, LPG, LVG, F = range(4)


def fights_look_calm(video, actual, sample):
    """Two of each fight's three samples are taken for N, the second more surely."""
    return ("N", [0.6, 0.8][sample]) if actual == "F" and sample < 2 else (actual, 0.9)


@pytest.fixture
def run(team):
    return scripted_run(team, crowd_build(team), fights_look_calm)


def predictions(team, run, query, user=None):
    return team.api(user or team.lead, "GET", f"runs/{run.pk}/predictions/?{query}")


def test_samples_and_instances_are_scored_apart(team, run):
    val = team.api(team.lead, "GET", f"runs/{run.pk}/").json()["val"]
    assert val["sample"]["confusion"] == [[4, 0, 0, 0], [0] * 4, [0] * 4, [4, 0, 0, 2]]
    assert val["instance"]["confusion"] == [[2, 0, 0, 0], [0] * 4, [0] * 4, [2, 0, 0, 0]]
    assert (val["sample"]["accuracy"], val["instance"]["accuracy"]) == (0.6, 0.5)
    assert val["sample"]["precision"] == [0.5, None, None, 1]
    assert (val["sample"]["baseline"], val["sample"]["groups"]) == (0.6, 2)
    page = team.client(team.lead).get(run.get_absolute_url()).text
    assert f"predictions/?unit=sample&amp;actual={F}&amp;predicted={N}" in page
    assert "was chosen on" not in page


def test_a_cell_gives_its_samples_most_confident_first(team, run):
    rows = predictions(team, run, f"unit=sample&actual={F}&predicted={N}").json()["results"]
    found = [(row["confidence"], row["start_ms"], row["end_ms"]) for row in rows]
    assert found == [(0.8, 11_000, 13_000)] * 2 + [(0.6, 10_000, 12_000)] * 2


def test_a_wrong_instance_plays_its_surest_sample_and_leads_to_its_label(team, run):
    url = reverse("run-predictions", args=[run.pk])
    page = team.client(team.lead).get(url, {"wrong": 1}).text
    assert "2 wrong instances" in page
    for name in names_on(run.build, "val"):
        assert f"video={name}&amp;first_frame=110" in page
        video = team.project.videos.get(name=name)
        assert f"{video.get_absolute_url()}?start_ms=10000&amp;end_ms=14000" in page
    assert team.client(team.lead).get(url, {"actual": 4}).status_code == 404


def test_a_cell_takes_as_many_queries_however_full_it_is(team, run):
    def count(**query):
        client = team.client(team.lead)
        client.get(reverse("run-predictions", args=[run.pk]), query)
        with CaptureQueriesContext(connection) as queries:
            client.get(reverse("run-predictions", args=[run.pk]), query)
        return len(queries)

    assert count(unit="sample") == count(wrong=1)


def test_the_test_side_is_scored_apart_and_never_offered_for_review(team):
    made = crowd_build(team, val_percent=25, test_percent=25)
    epoch = {"epoch": 1, "train_loss": 1, "val_loss": 1, "val_accuracy": 0.5}
    config = RunConfig(model="r3d_18")
    run = scripted_run(team, made, fights_look_calm, best_epoch=1, epochs=[epoch], config=config)
    assert team.api(team.lead, "GET", f"runs/{run.pk}/").json()["test"]["sample"]["count"] == 5
    offered = {row["video_name"] for row in predictions(team, run, "").json()["results"]}
    assert offered == set(names_on(made, "val"))
    val, test = team.client(team.lead).get(run.get_absolute_url()).text.split('aria-label="Test"')
    assert "Epoch 1 was chosen on the videos that are scored here" in val
    assert "/predictions/" not in test
    assert "Epoch 1: 50.0" in test
    team.project.videos.filter(name__in=offered).update(side="test")
    assert predictions(team, run, "").json()["count"] == 0


def classified(team, run, video, *labels):
    """As if this project's video had been dropped on the run. A window starts every second."""
    footage = classifications.start(run, "dropped", video.media.sha256, "absent")
    with storage.scratch() as folder:
        with (folder / "windows").open("w") as file:
            for second, label in enumerate(labels):
                scores = {name: float(name == label) for name in run.classes}
                file.write(
                    window_line("dropped", Scored(1000 * second, 1000 * second + 2000, scores))
                )
        key = storage.publish(folder / "windows", new_key("windows.jsonl"))
    classifications.record(footage, 1000 * len(labels) + 1000, "absent", key)
    return footage


def test_new_footage_is_shown_by_window_or_smoothed(team, run):
    footage = classified(team, run, team.video(), *"NNFNNFFF")
    client = team.client(team.lead)
    assert client.get(footage.get_absolute_url(), {"view": "windows"}).text.count("<rect x=") == 8
    assert client.get(footage.get_absolute_url()).text.count("<rect x=") == 2
    lines = team.api(team.lead, "GET", f"classifications/{footage.pk}/segments/").getvalue()
    assert lines.count(b"\n") == 2
    assert team.api(team.lead, "DELETE", f"classifications/{footage.pk}/").status_code == 204
    assert team.project.jobs.filter(kind="classify").count() == 0


def test_a_file_that_is_no_video_is_refused_at_once(team, run, tmp_path):
    (tmp_path / "notes.mp4").write_text("no video")
    with (tmp_path / "notes.mp4").open() as file:
        url = reverse("api:classifications", args=[run.pk])
        response = team.client(team.lead).post(url, {"file": file})
    assert (response.status_code, run.classifications.count()) == (400, 0)
    assert "notes.mp4" in response.text


def test_model_output_is_withheld_on_a_video_that_a_lead_could_still_be_given(team, run):
    hidden, shown = (team.project.videos.get(name=name) for name in names_on(run.build, "val"))
    members.set_member(team.project, team.lead, Role.LEAD, labels=True)
    oversight.ask_for_one_more(hidden)
    footage, client = classified(team, run, hidden, "F"), team.client(team.lead)

    response = predictions(team, run, "unit=sample")
    assert {row["video_id"] for row in response.json()["results"]} == {shown.pk}
    assert response["X-Clipjury-Withheld"] == "5"
    page = client.get(reverse("run-predictions", args=[run.pk])).text
    assert hidden.name not in page
    assert "2 more are withheld" in page
    for route in "run-footage", "api:classification-windows", "api:classification-segments":
        assert client.get(reverse(route, args=[footage.pk])).status_code in (403, 423)
    assert [each.video for each in Sighting.objects.filter(user=team.lead)] == [shown]


def test_a_difference_is_more_than_noise_only_if_it_holds_across_groups(team):
    made = crowd_build(team, videos=12)
    one_video = names_on(made, "val")[0]

    def one_slip(video, actual, sample):
        return ("LVG" if video == one_video else actual), 0.9

    best, worse, alike = (
        scripted_run(team, made, *guess) for guess in ([], [fights_look_calm], [one_slip])
    )
    query = f"run={alike.pk}&run={best.pk}&run={worse.pk}"
    rows = team.api(team.lead, "GET", f"~/runs/compare/?{query}").json()
    assert [(r["run_id"], r["difference"], r["more_than_noise"]) for r in rows[::2]] == [
        (worse.pk, pytest.approx(-0.4), True),
        (alike.pk, pytest.approx(-1 / 6), False),
    ]
    page = team.client(team.lead).get(f"/projects/{team.project.pk}/runs/compare/?{query}").text
    assert (page.count("worse, by more than noise"), page.count("within noise")) == (2, 2)


def test_two_groups_are_too_few_to_tell_runs_apart(team, run):
    better = scripted_run(team, run.build)
    rows = team.api(team.lead, "GET", f"~/runs/compare/?run={run.pk}&run={better.pk}").json()
    assert [(row["groups"], row["more_than_noise"]) for row in rows] == [(2, False)] * 2


def test_tables_and_files_download(team, run):
    table = team.api(team.lead, "GET", f"~/runs/tables/?run={run.pk}")
    assert table.text.splitlines()[1] == "Sample,quick (Run 1),100.00,,,33.33,60.00"
    latex = team.api(team.lead, "GET", f"~/runs/tables/?run={run.pk}&format=tex&table=summary")
    assert latex.text.startswith(r"\begin{tabular}")
    card = team.api(team.lead, "GET", f"runs/{run.pk}/files/card/")
    assert storage.local_path(card[storage.SEND_HEADER]).read_text() == "# Scripted"
    assert "has no onnx file" in team.api(team.lead, "GET", f"runs/{run.pk}/files/onnx/").text


def test_another_projects_run_cannot_be_named_in_a_table(team, run):
    path = f"projects/{team.elsewhere.pk}/runs/tables/?run={run.pk}"
    assert "Elsewhere has no run" in team.api(team.outsider, "GET", path).text
