"""Several stretches ruled as one, and the questions that a review puts."""

import pytest

from annotator.actions import rulings


@pytest.fixture
def video(team):
    return team.vote(team.video(), *[[(5, 11, "F")]] * 2, *[[(5.05, 11.07, "LVG")]] * 2)


def rule(team, video, **edge):
    """F on 5–11 s, along with nothing on the 70 ms after it."""
    along_with = [{"start_ms": 11_000, "end_ms": 11_070, "class_id": None, **edge}]
    body = {"start_ms": 5000, "end_ms": 11_000, "class_id": team.classes["F"].pk}
    path = f"videos/{video.pk}/rulings/"
    return team.api(team.lead, "POST", path, {**body, "along_with": along_with})


def questions(review):
    return [
        [[(part["start_ms"], part["end_ms"]) for part in each[k]] for k in ("asked", "following")]
        for each in review["questions"]
    ]


def test_stretches_ruled_together_are_undone_together(team, video):
    rulings.rule(team.lead, video, 50_000, 60_000, team.classes["N"].pk)
    ruled = rule(team, video).json()
    assert ruled["questions"] == []
    undone = team.api(team.lead, "DELETE", f"rulings/{ruled['ruling_id']}/").json()
    assert questions(undone) == [[[(5050, 11_000)], [(5000, 5050), (11_000, 11_070)]]]
    assert team.table() == [("street", 50, 60, "N")]


@pytest.mark.parametrize(
    ("edge", "message"),
    [
        ({"start_ms": 10_000}, "overlap at 0:10"),
        ({"end_ms": 100_001}, "within the video"),
        ({"end_ms": 11_000}, "end after it starts"),
        ({"class_id": 0}, "no class with the ID 0"),
    ],
)
def test_one_bad_stretch_stops_them_all(team, video, edge, message):
    response = rule(team, video, **edge)
    assert response.status_code == 400
    assert message in response.json()["detail"]
    assert not video.rulings.exists()


def test_another_leads_ruling_under_any_of_the_stretches_stops_them_all(team, video):
    rulings.rule(team.admin, video, 11_020, 12_000, None)
    assert rule(team, video).status_code == 409
    assert video.rulings.count() == 1


def test_a_stale_decision_is_one_question(team, video):
    rule(team, video)
    team.submit(team.labellers[0], video, (5, 12, "N"))
    review = team.api(team.lead, "GET", f"videos/{video.pk}/review/").json()
    assert questions(review) == [[[(5000, 11_000)], [(11_000, 11_070)]]]
    assert review["questions"][0]["stale_ruling"]
