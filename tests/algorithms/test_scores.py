import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from sklearn import metrics
from statsmodels.stats.proportion import proportion_confint

from clipjury.algorithms.scores import (
    accuracy_interval,
    confusion,
    difference_interval,
    instance_prediction,
    summarise,
)
from clipjury.errors import ClipjuryError

SWIN_SAMPLES = [[5513, 135, 13, 228], [465, 6605, 332, 16], [43, 171, 1261, 143], [90, 4, 59, 1514]]
SWIN_INSTANCES = [[93, 1, 0, 9], [22, 183, 18, 0], [4, 23, 181, 14], [12, 1, 13, 318]]


@pytest.mark.parametrize(
    ("counts", "table_3"),
    [
        (SWIN_SAMPLES, [93.62, 89.04, 77.94, 90.82, 89.76]),
        (SWIN_INSTANCES, [90.29, 82.06, 81.53, 92.44, 86.88]),
    ],
)
def test_the_papers_counts_give_its_figures(counts, table_3):
    summary = summarise(counts)
    assert [round(100 * share, 2) for share in [*summary.recall, summary.accuracy]] == table_3


@pytest.mark.filterwarnings("ignore::UserWarning")
@settings(max_examples=40)
@given(st.lists(st.tuples(st.integers(0, 3), st.integers(0, 3)), min_size=1))
def test_scores_match_scikit_learn(pairs):
    actual, predicted = zip(*pairs, strict=True)
    summary = summarise(confusion(actual, predicted, 4))
    precision, recall, _, _ = metrics.precision_recall_fscore_support(
        actual, predicted, labels=range(4), zero_division=float("nan")
    )
    assert (
        summary.confusion == metrics.confusion_matrix(actual, predicted, labels=range(4)).tolist()
    )
    for ours, theirs in (summary.precision, precision), (summary.recall, recall):
        assert [float("nan") if x is None else x for x in ours] == pytest.approx(
            theirs, nan_ok=True
        )
    assert summary.macro_f1 == pytest.approx(metrics.f1_score(actual, predicted, average="macro"))
    assert summary.balanced_accuracy == pytest.approx(
        metrics.balanced_accuracy_score(actual, predicted)
    )
    assert summary.baseline == max(map(actual.count, actual)) / len(actual)


def test_no_samples_give_no_score():
    with pytest.raises(ClipjuryError, match="no samples to score"):
        summarise(confusion([], [], 2))


def test_most_samples_decide_an_instance_however_sure_the_rest_are():
    assert instance_prediction([[0.51, 0.49], [0.51, 0.49], [0, 1]]) == 0


def test_a_tie_goes_to_the_tied_class_with_the_higher_mean_probability():
    assert instance_prediction([[0.51, 0, 0.49], [0, 0.6, 0.4]]) == 1


def test_the_interval_is_as_wide_as_the_groups_make_it_not_the_samples():
    # 100 groups, each all right or all wrong: 0.8 ± 1.96 × sqrt(0.8 × 0.2 / 100).
    groups = [(50, 50)] * 80 + [(0, 50)] * 20
    assert accuracy_interval(groups) == pytest.approx((0.722, 0.878), abs=0.015)
    assert accuracy_interval(groups[::-1]) == accuracy_interval(groups)


def test_a_few_flawless_groups_are_no_certainty():
    assert accuracy_interval([(7, 7)] * 4) == pytest.approx(
        proportion_confint(4, 4, method="wilson")
    )


def test_one_group_gives_no_interval():
    assert accuracy_interval([(5, 9), (0, 0)]) is None
    assert difference_interval({"a": (1, 2), "b": (1, 2)}, {"b": (1, 2), "c": (1, 2)}) is None


def test_a_steady_gain_is_certain_even_where_groups_differ_widely():
    before = {str(right): (right, 10) for right in range(10)}
    after = {group: (right + 1, 10) for group, (right, _) in before.items()} | {"new": (0, 99)}
    assert difference_interval(after, before) == pytest.approx((0.1, 0.1))
