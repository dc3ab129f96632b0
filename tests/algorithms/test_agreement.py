import json
from collections import Counter
from itertools import combinations, permutations

import pytest
from hypothesis import assume, given, settings
from hypothesis import strategies as st
from sklearn.metrics import cohen_kappa_score, jaccard_score
from statsmodels.stats import inter_rater

from clipjury.algorithms.agreement import (
    Quality,
    class_iou,
    cohen_kappas,
    confusions,
    fleiss_kappa,
    krippendorff_alpha,
    labeller_quality,
    tally,
)
from clipjury.algorithms.segments import Mark, last_end_ms
from clipjury.formats.marks import read_marks
from tests.algorithms.ballots import ballots_within, by_millisecond, seconds

FIGURES = fleiss_kappa, krippendorff_alpha, cohen_kappas, class_iou, confusions, labeller_quality
SHIFTED = {"a": seconds((10, 20, "F")), "b": seconds((12, 22, "F"))}

any_video = st.dictionaries(st.sampled_from("abcde"), ballots_within(40), min_size=2)


def instants(ballots):
    """For each millisecond up to the last mark, everyone's choice in order of name."""
    end_ms = last_end_ms(ballots.values())
    lanes = [by_millisecond(ballots[name], end_ms, unmarked="-") for name in sorted(ballots)]
    return list(zip(*lanes, strict=True))


def test_two_marks_two_seconds_apart():
    counts = tally(SHIFTED, 100_000)
    assert fleiss_kappa(counts) == cohen_kappas(counts)["a", "b"] == pytest.approx(0.778, abs=5e-4)
    assert class_iou(counts) == {"F": pytest.approx(8 / 12)}
    assert labeller_quality(counts) == {
        "a": Quality(8 / 12, -2000, -2000, None),
        "b": Quality(8 / 12, 2000, 2000, None),
    }


def test_five_scorers_give_the_known_kappa(shared_data):
    videos = read_marks(shared_data / "five-scorers/marks.csv").values()
    counts = sum((tally(video.ballots, None) for video in videos), Counter())
    assert round(fleiss_kappa(counts), 4) == 0.6960


@settings(max_examples=40)
@given(any_video)
def test_figures_match_statsmodels_and_scikit_learn(ballots):
    rows, counts = instants(ballots), tally(ballots, None)
    assume(len({choice for row in rows for choice in row}) > 1)
    table, _ = inter_rater.aggregate_raters(rows)
    assert fleiss_kappa(counts) == pytest.approx(inter_rater.fleiss_kappa(table))

    lanes = dict(zip(sorted(ballots), zip(*rows, strict=True), strict=True))
    for a, b in combinations(lanes, 2):
        varied = len({*lanes[a], *lanes[b]}) > 1
        expected = pytest.approx(cohen_kappa_score(lanes[a], lanes[b])) if varied else None
        assert cohen_kappas(counts)[a, b] == expected

    ones, others = zip(*(pair for row in rows for pair in combinations(row, 2)), strict=True)
    labels = sorted({*ones, *others} - {"-"})
    scores = jaccard_score(ones, others, labels=labels, average=None)
    assert class_iou(counts) == pytest.approx(dict(zip(labels, scores, strict=True)))


@given(st.lists(any_video, min_size=1, max_size=3))
def test_alpha_matches_its_definition_over_videos_with_different_numbers_of_ballots(videos):
    units = [unit for ballots in videos for unit in instants(ballots)]
    values = Counter(value for unit in units for value in unit)
    assume(len(values) > 1)
    total = values.total()
    observed = (
        sum(a != b and 1 / (len(u) - 1) for u in units for a, b in permutations(u, 2)) / total
    )
    expected = sum(values[a] * values[b] for a, b in permutations(values, 2)) / total / (total - 1)
    counts = sum((tally(ballots, None) for ballots in videos), Counter())
    assert krippendorff_alpha(counts) == pytest.approx(1 - observed / expected)


def test_in_fleiss_kappa_an_instant_weighs_the_same_with_two_ballots_or_three():
    fight = [Mark(0, 1000, "F")]
    counts = tally({"a": fight, "b": fight}, 1000) + tally({"a": fight, "b": [], "c": []}, 1000)
    observed, chance = (1 + 1 / 3) / 2, (2 / 3) ** 2 + (1 / 3) ** 2
    assert fleiss_kappa(counts) == pytest.approx((observed - chance) / (1 - chance))


@pytest.mark.parametrize("ballots", [{}, {"a": seconds((1, 2, "F"))}, {"a": [], "b": []}])
def test_agreement_is_undefined_without_two_ballots_and_two_choices(ballots):
    counts = tally(ballots, 5000)
    assert fleiss_kappa(counts) is krippendorff_alpha(counts) is None
    assert set(cohen_kappas(counts).values()) <= {None}
    assert (class_iou(counts), confusions(counts)) == ({}, [])


def test_confusions_share_out_all_disagreement():
    counts = tally({"a": seconds((1, 5, "N")), "b": seconds((1, 4, "F"))}, 9000)
    assert confusions(counts) == [("F", "N", 0.75), ("N", None, 0.25)]


def test_a_labellers_own_ballot_is_left_out_of_the_majority_they_are_held_to():
    fight = seconds((2, 4, "F"))
    quality = labeller_quality(tally({"a": fight, "b": fight, "c": seconds((2, 3, "F"))}, 10_000))
    assert [quality[name].agreement for name in "abc"] == [1, 1, 0.5]


def test_bias_comes_only_from_edges_that_two_people_chose_for_one_event():
    ballots = {
        "a": seconds((0, 4, "F"), (10, 11, "F"), (20, 30, "N")),
        "b": seconds((0.1, 5, "F"), (10.9, 15, "F"), (21, 30, "F")),
    }
    assert labeller_quality(tally(ballots, 30_000))["b"][1:3] == (None, 1000)


def test_gold_is_the_share_of_marked_time_that_matches_the_reference():
    counts = tally({"a": SHIFTED["a"]}, 100_000, reference=SHIFTED["b"])
    assert labeller_quality(counts) == {"a": Quality(None, None, None, 8 / 12)}
    assert labeller_quality(tally(SHIFTED, 100_000, reference=[]))["b"].gold == 0


@given(any_video, any_video)
def test_a_video_can_be_taken_out_of_stored_totals_again(kept, removed):
    totals = Counter({("videos",): 2})
    totals.update(tally(kept, None, kept[min(kept)]) + tally(removed, None, []))
    totals.subtract(tally(removed, None, []))
    stored = {tuple(key): value for key, value in json.loads(json.dumps(list(totals.items())))}
    for figure in FIGURES:
        assert figure(stored) == figure(tally(kept, None, kept[min(kept)]))
