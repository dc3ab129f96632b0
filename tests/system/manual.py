"""Reads the manual: its pages' code, links and headings."""

import re
from dataclasses import dataclass
from functools import cached_property

from markdown_it import MarkdownIt

from tests.conftest import ROOT

NOT_RUN = re.compile(r"<!-- not run: \S.* -->\s*")


@dataclass(frozen=True)
class Block:
    place: str
    language: str
    text: str
    excused: bool

    @property
    def steps(self):
        """Shell code, each with the output that is shown for it, if any."""
        if self.language == "python":
            return [(f"python - <<'END'\n{self.text}END\n", None)]
        if self.language == "sh":
            return [(self.text, None)]
        return re.findall(r"^\$ ((?:.*\\\n)*.*\n)((?:(?!\$ ).*\n)*)", self.text, re.MULTILINE)


class Page:
    def __init__(self, path):
        self.path, self.name, self.text = path, path.name, path.read_text()
        self.tokens = MarkdownIt().enable("table").parse(self.text)
        self.inline = [child for token in self.tokens for child in token.children or ()]

    @cached_property
    def blocks(self):
        return [
            Block(
                f"{self.name}, line {token.map[0] + 1}",
                token.info,
                token.content,
                bool(NOT_RUN.fullmatch(before.content)),
            )
            for before, token in zip(self.tokens, self.tokens[1:], strict=False)
            if token.type in ("fence", "code_block")
        ]

    @property
    def programs(self):
        return [block for block in self.blocks if block.language in ("sh", "console", "python")]

    @property
    def spans(self):
        return [token.content for token in self.inline if token.type == "code_inline"]

    @property
    def links(self):
        return [t.attrs[key] for t in self.inline for key in ("href", "src") if key in t.attrs]

    @property
    def anchors(self):
        """As GitHub makes them."""
        titles = [
            title.content.lower()
            for opening, title in zip(self.tokens, self.tokens[1:], strict=False)
            if opening.type == "heading_open"
        ]
        return {re.sub(r"[^\w -]", "", title).replace(" ", "-") for title in titles}

    def row(self, containing):
        """The cells of the one row of a table that has this cell."""
        (line,) = [line for line in self.text.splitlines() if f"| {containing} |" in line]
        return [cell.strip() for cell in line.strip("|").split("|")]


PAGES = {path.name: Page(path) for path in sorted([*ROOT.glob("*.md"), *ROOT.glob("docs/*.md")])}
