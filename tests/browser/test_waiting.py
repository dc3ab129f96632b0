"""A form whose answer is slow to come, because the test holds its request back."""

import pytest

# One script, since Playwright does not reach into a page that is being left.
PRESS_TWICE = """async (button, stop) => {
  const pause = () => new Promise(resolve => setTimeout(resolve, 300));
  const note = () => seen.push(getComputedStyle(document.body, "::after").content);
  const seen = [];
  navigation.addEventListener("navigate", () => seen.push("posted"));
  note();
  button.click();
  await pause();
  if (stop) window.stop();
  await pause();
  note();
  button.click();
  await pause();
  return seen;
}"""


@pytest.mark.parametrize(
    ("stop", "seen"),
    [(False, ["none", "posted", '"Working…"']), (True, ["none", "posted", "none", "posted"])],
)
def test_a_second_press_is_sent_only_once_the_first_is_stopped(site, open_page, stop, seen):
    address = f"/projects/{site.project(roles={})['id']}/settings/"
    page = open_page(site.admin)
    page.goto(address)
    page.route(f"**{address}", lambda route: None)
    assert page.get_by_role("button", name="Save the settings").evaluate(PRESS_TWICE, stop) == seen
