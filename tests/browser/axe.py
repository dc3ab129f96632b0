"""axe-core's check of accessibility, on a page as it stands."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

AXE = Path(__file__).parents[2] / "frontend" / "node_modules" / "axe-core" / "axe.min.js"


def serious_violations(page):
    """Each as the rule's name and the first element that breaks it."""
    if not AXE.exists():
        pytest.skip("needs axe-core: npm ci --prefix frontend")
    if not page.evaluate("'axe' in window"):
        page.evaluate(AXE.read_text())
    expect(page.locator(".htmx-request")).to_have_count(0)  # what is loading is dimmed
    found = page.evaluate("axe.run({ resultTypes: ['violations'] })")["violations"]
    serious = [each for each in found if each["impact"] in ("serious", "critical")]
    return [(each["id"], each["nodes"][0]["html"]) for each in serious]
