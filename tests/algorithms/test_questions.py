from hypothesis import given
from hypothesis import strategies as st

from clipjury.algorithms.questions import questions
from clipjury.algorithms.segments import Mark
from clipjury.algorithms.vote import Rules, Ruling, vote
from tests.algorithms.ballots import ballots_within

RULES = Rules(sample_ms=2000)


def ask(ballots, rulings=()):
    outcome = vote([[Mark(*mark) for mark in marks] for marks in ballots], RULES, None, rulings)
    return [
        question
        for item in outcome.items
        for question in questions(item.parts, outcome.instances, RULES.sample_ms)
    ]


def stretches(ballots):
    return [tuple([part[:2] for part in parts] for parts in question) for question in ask(ballots)]


def test_jitter_at_the_edges_follows_the_dispute():
    ballots = [[(5000, 11_000, "F")]] * 2 + [[(5050, 11_070, "G")]] * 2
    assert stretches(ballots) == [([(5050, 11_000)], [(5000, 5050), (11_000, 11_070)])]


def test_parts_with_the_same_leading_choices_are_one_question():
    ballots = [[(10_000, 13_000, "F")]] * 2 + [[(11_500, 14_500, "F")]] * 2
    assert stretches(ballots) == [([(10_000, 11_500), (13_000, 14_500)], [])]


def test_a_brief_part_between_two_questions_follows_the_nearer():
    ballots = [[(0, 3000, "F"), (4000, 8000, "N")]] * 2 + [[(0, 3000, "G"), (4040, 8000, "G")]] * 2
    assert stretches(ballots) == [([(0, 3000)], []), ([(4040, 8000)], [(4000, 4040)])]


def test_a_brief_event_of_its_own_is_asked_about():
    ballots = [[(0, 3000, "F"), (4000, 4200, "N")]] * 2 + [[(0, 3000, "G")]] * 2
    assert stretches(ballots) == [([(0, 3000)], []), ([(4000, 4200)], [])]


def test_brief_parts_that_add_up_to_a_sample_are_asked_about():
    flicker = [(3000 + 400 * n, 3400 + 400 * n, "NM"[n % 2]) for n in range(5)]
    assert len(ask([[(0, 3000, "G"), *flicker]] * 2 + [[(0, 5000, "F")]] * 2)) == 2


def test_an_item_of_brief_parts_alone_is_one_question():
    ballots = [[(1000, 2000, "F")]] * 2 + [[(1030, 2080, "F")]] * 2
    assert stretches(ballots) == [([(2000, 2080)], [(1000, 1030)])]


def test_a_frame_is_too_short_to_judge_however_short_the_sample():
    ballots = [[Mark(1000, 1300, "F"), Mark(1400, 1700, "F")], [Mark(1000, 1700, "G")]]
    (item,) = vote(ballots, Rules(sample_ms=200)).items
    ((asked, following),) = questions(item.parts, [], 200)
    assert [part[:2] for part in asked] == [(1000, 1300), (1400, 1700)]
    assert following == [(1300, 1400, ("G", None))]


@given(st.lists(ballots_within(12_000, "FGN"), min_size=2, max_size=6))
def test_each_disputed_part_is_in_one_question(ballots):
    parts = [part for item in vote(ballots, RULES).items for part in item.parts]
    found = ask(ballots)
    assert sorted(part for asked, following in found for part in asked + following) == parts
    for asked, following in found:
        assert len({frozenset(part.leading) for part in asked}) == 1
        assert all(end_ms - start_ms < 500 for start_ms, end_ms, _ in following)


@given(st.data())
def test_ruling_leaves_no_jitter_behind_to_be_asked_about(data):
    """Four labellers mark scenes of 3 s, with jitter at each edge and any class."""
    scene = st.lists(st.sampled_from(["F", "G", None]), min_size=4, max_size=4)
    scenes = data.draw(st.lists(scene, min_size=1, max_size=5))
    ballots = []
    for choices in zip(*scenes, strict=True):
        edges = [3000 * n + data.draw(st.integers(0, 200)) for n in range(len(scenes) + 1)]
        ballots.append([(*edges[n : n + 2], label) for n, label in enumerate(choices) if label])
    at_first, rulings = [asked for asked, _ in ask(ballots)], []
    while found := ask(ballots, rulings):
        asked, following = data.draw(st.sampled_from(found))
        assert asked in at_first or min(part.end_ms - part.start_ms for part in asked) > 2000
        choice = data.draw(st.sampled_from(asked[0].leading))
        for start_ms, end_ms, leading in asked + following:
            rulings.append(Ruling(start_ms, end_ms, choice if choice in leading else None))
