from collections import Counter
from dataclasses import replace
from itertools import groupby

from hypothesis import given, settings
from hypothesis import strategies as st

from clipjury.algorithms.segments import Mark
from clipjury.algorithms.vote import Instance, Part, Rules, Ruling, vote
from clipjury.formats.marks import read_marks
from tests.algorithms.ballots import ballots_within, by_millisecond, seconds

THREE_OF_FOUR = [seconds((10, 20, "F")), seconds((12, 22, "F")), seconds((11, 19, "F")), []]
SHORT_EVENT = [seconds((10, 13, "F"))] * 2 + [seconds((11.5, 14.5, "F"))] * 2


def times(stretches):
    return [(stretch.start_ms / 1000, stretch.end_ms / 1000) for stretch in stretches]


def test_ties_at_the_edges_of_a_long_instance_are_slivers():
    outcome = vote(THREE_OF_FOUR, Rules())
    assert outcome.instances == [Instance(12_000, 19_000, "F", 3, False, False)]
    assert times(outcome.slivers) == [(11, 12), (19, 20)]
    assert outcome.disputes == outcome.items == []


def test_ties_around_an_instance_too_short_for_a_sample_are_queued_as_one_item():
    outcome = vote(SHORT_EVENT, Rules())
    assert times(outcome.instances) == [(11.5, 13)]
    assert times(outcome.disputes) == times(outcome.items[0].parts) == [(10, 11.5), (13, 14.5)]
    assert times(outcome.items) == [(10, 14.5)]


def test_disputes_a_whole_sample_apart_are_separate_items():
    marks = seconds((0, 1, "F"), (2.999, 4, "F"), (6, 7, "F"))
    assert times(vote([marks, []], Rules()).items) == [(0, 4), (6, 7)]


def test_a_short_tie_between_two_instances_of_one_class_is_queued():
    outcome = vote([seconds((0, 9, "F")), seconds((0, 4, "F"), (5, 9, "F"))], Rules())
    assert (times(outcome.disputes), outcome.slivers) == ([(4, 5)], [])


def test_a_dispute_has_a_part_for_each_set_of_leading_choices():
    ballots = [seconds((0, 9, "F"))] * 2 + [seconds((3, 9, "N")), seconds((6, 9, "N"))]
    assert vote(ballots, Rules()).disputes[0].parts == (
        Part(0, 3000, ("F", None)),
        Part(3000, 6000, ("F", "N", None)),
        Part(6000, 9000, ("F", "N")),
    )


def test_one_dissenter_makes_a_dispute_when_the_vote_must_be_unanimous():
    outcome = vote(THREE_OF_FOUR, Rules(unanimous=True))
    assert (outcome.instances, times(outcome.disputes)) == ([], [(10, 22)])


def test_jitter_at_the_edges_does_not_cost_a_short_clip_its_sample():
    ballots = [seconds((0.1, 1.9, "F")), seconds((0, 1.95, "F")), seconds((0.05, 2.1, "F"))]
    assert vote(ballots, Rules(), 2000).instances == [Instance(0, 2000, "F", 3, False, False)]


def test_a_ruling_joins_neighbouring_time_of_its_class():
    outcome = vote(THREE_OF_FOUR, Rules(), rulings=[Ruling(19_000, 25_000, "F")])
    assert outcome.instances == [Instance(12_000, 25_000, "F", 3, True, False)]


def test_rulings_alone_make_a_table_and_the_later_one_wins():
    rulings = [Ruling(0, 9000, 0), Ruling(2000, 4000, None), Ruling(3000, 5000, 1)]
    assert vote([], Rules(), 8000, rulings).instances == [
        Instance(0, 2000, 0, 0, True, False),
        Instance(3000, 5000, 1, 0, True, False),
        Instance(5000, 8000, 0, 0, True, False),
    ]


def test_what_a_ruling_leaves_of_a_dispute_is_judged_afresh():
    outcome = vote([seconds((10, 20, "F")), []], Rules(), rulings=[Ruling(10_200, 15_000, "F")])
    assert (times(outcome.slivers), times(outcome.disputes)) == ([(10, 10.2)], [(15, 20)])


def test_a_split_sliver_gives_half_to_each_side():
    ballots = [seconds((1, 5, "F"), (5, 9, "N")), seconds((2, 6, "F"), (6, 9, "N"))]
    outcome = vote(ballots, Rules(split_slivers=True))
    assert outcome.instances == [
        Instance(1500, 5500, "F", 2, False, True),
        Instance(5500, 9000, "N", 2, False, True),
    ]
    assert times(outcome.slivers) == [(1, 1.5)]


def test_five_scorers_give_the_known_table(shared_data):
    videos = read_marks(shared_data / "five-scorers/marks.csv").values()
    outcomes = [vote(list(video.ballots.values()), Rules()) for video in videos]
    instances = [instance for outcome in outcomes for instance in outcome.instances]
    disputes = [dispute for outcome in outcomes for dispute in outcome.disputes]
    won = Counter()
    for instance in instances:
        won[instance.label] += (instance.end_ms - instance.start_ms) / 1000
    assert (len(instances), len(disputes)) == (2587, 387)
    assert won == {"Wake": 102_090, "N1": 39_090, "N2": 356_880, "N3": 102_240, "REM": 138_600}
    assert sum(end - start for start, end in times(disputes)) == 19_830


END_MS = 60
any_ballots = st.lists(ballots_within(END_MS), min_size=1, max_size=7)
any_rules = st.builds(Rules, sample_ms=st.integers(1, 12), unanimous=st.booleans())
any_rulings = st.lists(
    st.builds(
        lambda cuts, label: Ruling(*sorted(cuts), label),
        st.sets(st.integers(0, END_MS), min_size=2, max_size=2),
        st.sampled_from(["F", "N", None]),
    ),
    max_size=4,
)


def counted_by_millisecond(ballots, rules, rulings):
    """Runs of (start, end, winner or "?", support, ruled), with nothing before and after."""
    ruled = by_millisecond(rulings, END_MS, unmarked="unruled")
    instants = []
    for ms, choices in enumerate(zip(*(by_millisecond(b, END_MS) for b in ballots), strict=True)):
        choice, votes = Counter(choices).most_common(1)[0]
        wins = votes == len(ballots) if rules.unanimous else votes > len(ballots) / 2
        voted = (choice if wins else "?", votes)
        instants.append((ms, *(voted if ruled[ms] == "unruled" else (ruled[ms], 0))))
    runs = []
    for winner, run in groupby(instants, key=lambda instant: instant[1]):
        ms, _, votes = zip(*run, strict=True)
        runs.append((ms[0], ms[-1] + 1, winner, min(set(votes) - {0}, default=0), 0 in votes))
    return [(0, 0, None), *runs, (0, 0, None)]


@settings(max_examples=300)
@given(any_ballots, any_rules, any_rulings)
def test_the_vote_equals_a_count_of_every_millisecond(ballots, rules, rulings):
    runs = counted_by_millisecond(ballots, rules, rulings)
    slivers, queued = [], []
    for before, (start, end, winner, *_), after in zip(runs, runs[1:], runs[2:], strict=False):
        if winner == "?":
            touches = any(s[2] and s[1] - s[0] >= rules.sample_ms for s in (before, after))
            is_sliver = end - start < rules.sample_ms and touches and before[2] != after[2]
            (slivers if is_sliver else queued).append((start, end))

    outcome = vote(ballots, rules, rulings=rulings)
    assert [row[:5] for row in outcome.instances] == [r for r in runs if r[2] in ("F", "N")]
    assert [sliver[:2] for sliver in outcome.slivers] == slivers
    assert [dispute[:2] for dispute in outcome.disputes] == queued


@given(any_ballots, any_rules, any_rulings, st.booleans(), st.data())
def test_the_order_of_ballots_never_matters(ballots, rules, rulings, split_slivers, data):
    rules = replace(rules, split_slivers=split_slivers)
    shuffled = data.draw(st.permutations(ballots))
    assert vote(shuffled, rules, rulings=rulings) == vote(ballots, rules, rulings=rulings)


@given(any_ballots, any_rules, any_rulings, st.booleans())
def test_time_that_half_of_the_ballots_marked_never_vanishes(ballots, rules, rulings, split):
    outcome = vote(ballots, replace(rules, split_slivers=split), rulings=rulings)
    queued = [part for item in outcome.items for part in item.parts]
    shown = Counter(
        ms for row in [*outcome.instances, *queued, *outcome.slivers] for ms in range(*row[:2])
    )
    ruled = {ms for ruling in rulings for ms in range(*ruling[:2])}
    marked = Counter(ms for marks in ballots for mark in marks for ms in range(*mark[:2]))
    assert {ms for ms, count in marked.items() if 2 * count >= len(ballots)} <= shown.keys() | ruled
    assert set(shown.values()) <= {1}


@given(any_ballots, any_rules)
def test_ruling_on_every_part_in_the_queue_empties_it(ballots, rules):
    parts = [part for item in vote(ballots, rules).items for part in item.parts]
    rulings = [Ruling(part.start_ms, part.end_ms, part.leading[0]) for part in parts]
    assert vote(ballots, rules, rulings=rulings).items == []


@given(ballots_within(END_MS))
def test_a_lone_ballot_is_the_table(marks):
    assert [Mark(*row[:3]) for row in vote([marks], Rules()).instances] == marks
