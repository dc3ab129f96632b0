"""Ballots to test with."""

from itertools import pairwise

from hypothesis import strategies as st

from clipjury.algorithms.segments import Mark, normalise


def seconds(*marks):
    return [Mark(round(start * 1000), round(end * 1000), label) for start, end, label in marks]


@st.composite
def ballots_within(draw, end_ms, labels="FN"):
    cuts = sorted(draw(st.sets(st.integers(0, end_ms), max_size=8)))
    marks = [Mark(*cut, draw(st.sampled_from([*labels, None]))) for cut in pairwise(cuts)]
    return normalise(mark for mark in marks if mark.label)


def by_millisecond(marks, end_ms, unmarked=None):
    choices = [unmarked] * end_ms
    for start_ms, stop_ms, label, *_ in marks:
        for ms in range(start_ms, min(stop_ms, end_ms)):
            choices[ms] = label
    return choices
