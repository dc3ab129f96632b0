"""Drives the labelling editor as a labeller does, and reads back what the server holds."""

import re
from functools import cache

from playwright.sync_api import expect

from tests.services import wait_for
from tests.videos import numbered_video


@cache
def clips(site, count=1, seconds=20):
    """Numbered videos at 10 fps, so that every frame edge is a round 100 ms."""
    paths = [site.home.parent / f"{seconds}s-{number}.mp4" for number in range(count)]
    for number, path in enumerate(paths):
        numbered_video(path, rate=10, seconds=seconds, size=(160, 90), first_number=1000 * number)
    return paths


def start(site, open_page, videos=None, *, name="labeller-1", **settings):
    """A new project of one labeller, with its first video open. Preferences outlive projects, so
    a test that changes them takes a name of its own."""
    project = site.project(videos or clips(site), {name: "labeller"}, labellers=1, **settings)
    person = site.people[name]
    return Editor(open_page(person), person, project).open_next()


class Editor:
    def __init__(self, page, person, project):
        self.page, self.person, self.project = page, person, project
        self.class_ids = {each["name"]: each["id"] for each in project["classes"]}
        self.stage, self.timeline = page.locator("#stage"), page.locator("#timeline")
        self.dialog = page.get_by_role("dialog")
        self.remark, self.problem = page.locator("#remark"), page.locator("#problem")

    def open_next(self):
        task = self.person.api("POST", f"projects/{self.project['id']}/next/", {})
        return self.open(task["video"]["id"])

    def open(self, video_id):
        self.page.goto(f"/videos/{video_id}/label/")
        return self.ready(video_id)

    def another_tab(self):
        return Editor(self.page.context.new_page(), self.person, self.project).open(self.video_id)

    def reload(self):
        self.page.reload()
        self.ready(self.video_id)

    def ready(self, video_id):
        self.video_id = video_id
        expect(self.stage).to_have_attribute("data-picture", str(video_id))
        expect(self.stage).to_have_attribute("data-frame-ms", re.compile(r"\d"))
        return self

    def press(self, keys):
        """Keys with spaces between; `ArrowLeft*3` presses one three times."""
        for key, _, times in (each.partition("*") for each in keys.split()):
            for _ in range(int(times or 1)):
                self.page.keyboard.press(key)

    def go(self, seconds):
        self.press(f"Home Shift+ArrowRight*{seconds}")

    def mark(self, from_s, to_s, key):
        self.go(from_s)
        self.press(f"{key} Shift+ArrowRight*{to_s - from_s} {key}")

    def rests_at(self, time_ms):
        expect(self.stage).to_have_attribute("data-frame-ms", str(time_ms))

    def resting_ms(self):
        expect(self.stage).to_have_attribute("data-frame-ms", re.compile(r"\d"))
        return int(self.stage.get_attribute("data-frame-ms"))

    def drawn(self, times=1):
        script = "async (times) => { while (times--) await new Promise(requestAnimationFrame); }"
        self.page.evaluate(script, times)

    def played_ms(self):
        self.drawn()
        parts = self.page.locator(".transport-now").inner_text().split(":")
        return round(sum(1000 * 60**at * float(part) for at, part in enumerate(reversed(parts))))

    def play_on(self, for_ms):
        until_ms = self.played_ms() + for_ms
        wait_for(lambda: self.played_ms() >= until_ms, "playback")

    def button(self, name):
        return self.page.get_by_role("button", name=name).first

    def point(self, time_ms, y_px=95):
        """Where a time is on the timeline: by default, in the lane of marks."""
        box = self.page.locator(".timeline-track").bounding_box()
        start_ms, end_ms = self.in_view()
        return box["x"] + box["width"] * (time_ms - start_ms) / (end_ms - start_ms), box["y"] + y_px

    def in_view(self):
        self.drawn()
        return [float(self.timeline.get_attribute(f"data-{edge}-ms")) for edge in ("start", "end")]

    def drag(self, from_ms, to_ms, release=True):
        self.page.mouse.move(*self.point(from_ms))
        self.page.mouse.down()
        self.page.mouse.move(*self.point(to_ms), steps=3)
        if release:
            self.page.mouse.up()

    def task(self):
        return self.person.api("GET", f"videos/{self.video_id}/task/")

    def named(self, marks):
        names = {class_id: name for name, class_id in self.class_ids.items()}
        return [(mark["start_ms"], mark["end_ms"], names[mark["class_id"]]) for mark in marks]

    def saved(self):
        """The server's draft as (start_ms, end_ms, class), once the page says that it is saved."""
        expect(self.page.locator("#save-state")).to_have_text("Saved")
        return self.named(self.task()["marks"])

    def listed(self):
        """The page's list of marks, as (start, end, class) in its own words."""
        rows = self.page.evaluate(
            """async () => {
              await new Promise(requestAnimationFrame);
              return [...document.querySelectorAll("#marks li")].map((row) => [
                ...[...row.querySelectorAll("input")].map((input) => input.value),
                row.querySelector("select").selectedOptions[0].text,
              ]);
            }"""
        )
        return list(map(tuple, rows))

    def submit_anyway(self):
        self.press("Enter")
        expect(self.dialog).to_be_visible()
        self.press("Enter")

    def finished(self):
        expect(self.page.get_by_role("heading", name="All done for now")).to_be_visible()

    def review(self, site):
        return site.admin.api("GET", f"videos/{self.video_id}/review/")
