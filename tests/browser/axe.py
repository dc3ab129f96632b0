"""axe-core's check of accessibility, on a page as it stands."""

from pathlib import Path

import pytest

AXE = Path(__file__).parents[2] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"


def serious_violations(page):
    """Each as the rule's name and the first element that breaks it."""
    if not AXE.exists():
        pytest.skip("needs axe-core: npm ci --prefix frontend")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    found = page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], each["nodes"][0]["html"]) for each in serious]
