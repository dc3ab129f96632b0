"""Pieces of dataset and model cards."""

import html
import re


def table(header: list[str], rows: list[list[str]]) -> str:
    return "\n".join(f"| {' | '.join(row)} |" for row in [header, ["---"] * len(header), *rows])


def as_text(name: str) -> str:
    """Users' words, such that none of them is markup."""
    return re.sub(r"[\\`*_\[\]|~]", r"\\\g<0>", html.escape(" ".join(name.split()), quote=False))
