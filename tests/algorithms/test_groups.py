import numpy as np
from hypothesis import given
from hypothesis import strategies as st
from scipy.sparse.csgraph import connected_components

from clipjury.algorithms.groups import join_copies, last_sides


@given(st.lists(st.tuples(st.sampled_from("abcdefgh"), st.sampled_from([None, *"12345"]))))
def test_groups_that_share_files_get_the_first_name_of_their_component(videos):
    groups = sorted({group for group, _ in videos})
    files = {g: {file for group, file in videos if group == g and file} for g in groups}
    expected = {}
    if groups:
        _, parts = connected_components(
            np.array([[len(files[a] & files[b]) for b in groups] for a in groups])
        )
        expected = {
            g: groups[list(parts).index(part)] for g, part in zip(groups, parts, strict=True)
        }
    assert join_copies(videos) == expected


def test_the_side_that_models_have_seen_most_of_comes_first():
    videos = [("a", "test"), ("a", "val"), ("b", "val"), ("b", "train"), ("b", ""), ("c", "")]
    assert last_sides(videos) == {"a": ["val", "test"], "b": ["train", "val"]}
