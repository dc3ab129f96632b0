"""The classes of Elzein, Basaran, Yang and Qaraqe (2024), section 2.1."""

from typing import NamedTuple


class PresetClass(NamedTuple):
    name: str
    title: str
    guideline: str
    background: bool = False


CROWD_GUIDELINE = (
    "Mark what the scene as a whole shows, from when it starts to when it ends. There is no head "
    "count for “large” or “small”: use your judgement, and the vote evens it out. Leave titles, "
    "studio shots and anything you cannot make out unmarked. Unmarked time is not N."
)

CROWD_CLASSES = (
    PresetClass("N", "Natural", "Everyday life, with nothing to worry about.", background=True),
    PresetClass(
        "LPG",
        "Large peaceful gathering",
        "Many people together for one purpose, and no violence: a calm protest, a crowd of fans.",
    ),
    PresetClass(
        "LVG",
        "Large violent gathering",
        "A crowd of which a sizeable part is violent: clashing with police, wrecking property, "
        "or brawling among themselves.",
    ),
    PresetClass("F", "Fighting", "A few people in a fight with each other."),
)
