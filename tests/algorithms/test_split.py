import random
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from clipjury.algorithms.split import drift, split
from clipjury.errors import ClipjuryError

THREE_SIDES = {"train": 0.7, "val": 0.15, "test": 0.15}
# The paper's table 2: each class's instances, and their mean number of samples.
PAPER_CLASSES = {"N": (919, 31.6), "LPG": (1463, 24.2), "LVG": (1087, 7.4), "F": (1538, 5.4)}


def like_the_paper(seed, scale=1):
    """Videos with uneven numbers of instances, whose lengths have a long tail."""
    dice = random.Random(seed)
    groups = {f"v{number}": {} for number in range(1400 * scale)}
    for label, (count, mean_samples) in PAPER_CLASSES.items():
        names = dice.sample(sorted(groups), 600 * scale)
        weights = [dice.lognormvariate(0, 1) for _ in names]
        for name in dice.choices(names, weights, k=count * scale):
            samples, instances = groups[name].get(label, (0, 0))
            more = min(200, 1 + int(dice.lognormvariate(0, 1.1) * mean_samples / 1.8))
            groups[name][label] = samples + more, instances + 1
    return groups


def points_off(groups, sides, side, share, unit):
    def total(label, names):
        return sum(groups[name].get(label, (0, 0))[unit] for name in names)

    names = [name for name in groups if sides[name] == side]
    return 100 * max(abs(total(c, names) / total(c, groups) - share) for c in PAPER_CLASSES)


@pytest.mark.parametrize(("seed", "scale"), [(0, 1), (1, 1), (2, 1), (3, 1), (4, 10)])
@pytest.mark.parametrize("shares", [{"train": 0.8, "val": 0.2}, THREE_SIDES])
def test_every_class_of_a_table_like_the_papers_is_balanced(seed, scale, shares):
    groups = like_the_paper(seed, scale)
    sides = split(groups, shares, seed=seed)
    for side, share in shares.items():
        assert points_off(groups, sides, side, share, unit=0) <= 0.05
        assert points_off(groups, sides, side, share, unit=1) <= 0.25


def test_old_groups_stay_put_and_new_ones_mend_the_balance():
    groups = like_the_paper(0)
    previous = dict.fromkeys(list(groups)[:700], "train")
    sides = split(groups, previous=previous | {"gone": "val"})
    assert sides.keys() == groups.keys()
    assert previous.items() <= sides.items()
    assert drift(groups, sides) <= 0.05


def test_groups_of_a_side_that_is_no_longer_asked_for_are_placed_anew():
    groups = {"a": {"F": (8, 1)}, "b": {"F": (2, 1)}}
    assert split(groups, previous={"a": "train", "b": "test"}) == {"a": "train", "b": "val"}


def test_the_seed_decides_the_split_and_the_order_of_groups_does_not():
    groups = like_the_paper(0)
    backwards = {name: dict(reversed(groups[name].items())) for name in reversed(groups)}
    assert split(backwards, {"val": 0.2, "train": 0.8}) == split(groups) != split(groups, seed=1)


def test_a_class_in_one_group_goes_to_training():
    groups = {"a": {"F": (1, 1), "N": (20, 1)}, "b": {"N": (80, 4)}}
    assert split(groups) == {"a": "train", "b": "val"}


tiny_projects = st.dictionaries(
    st.sampled_from("abcdefg"),
    st.dictionaries(st.sampled_from("FNL"), st.tuples(st.integers(0, 200), st.integers(1, 5))),
)


@given(tiny_projects, st.sampled_from([{"train": 0.8, "val": 0.2}, THREE_SIDES]))
def test_classes_reach_as_many_sides_as_any_split_could_give(groups, shares):
    def reach(sides):
        pairs = zip(groups.values(), sides, strict=True)
        return len({(c, side) for counts, side in pairs for c in counts if counts[c][0]})

    sides = split(groups, shares)
    best = max(map(reach, product(shares, repeat=len(groups))))
    assert reach(sides[name] for name in groups) == best


def test_drift_is_the_worst_classs_distance_in_points():
    groups = {"a": {"F": (75, 1), "N": (79, 1)}, "b": {"F": (25, 9), "N": (21, 1), "L": (0, 1)}}
    assert drift(groups, {"a": "train", "b": "val"}) == pytest.approx(5)
    assert drift({}, {}) == 0


@pytest.mark.parametrize("shares", [{}, {"train": 0}, {"train": 1.2, "val": -0.2}])
def test_impossible_shares_are_refused(shares):
    with pytest.raises(ClipjuryError, match="shares must be positive"):
        split({"a": {"F": (1, 1)}}, shares)
