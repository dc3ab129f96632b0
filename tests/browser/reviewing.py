"""Drives the review page as a lead does. The ballots are scripted, and imported."""

from playwright.sync_api import expect

from tests.browser.editor import Editor, clips
from tests.site import LABELLERS


def tie(start_s, end_s, one="F", other="LVG"):
    return [[(start_s, end_s, name)] for name in (one, one, other, other)]


TIE = tie(5, 11)
# F against nothing for 50 ms, then against LVG, and LVG against nothing for the last 70 ms.
JITTERED = [[(5, 11, "F")]] * 2 + [[(5.05, 11.07, "LVG")]] * 2


class Review(Editor):
    def __init__(self, page, person, project):
        super().__init__(page, person, project)
        self.video_id = project["videos"][0]["id"] if project["videos"] else None
        self.left, self.reason = page.locator("#left"), page.locator("#reason")
        self.title, self.selected = (
            page.locator("#selection-title"),
            page.locator("#selection-time"),
        )
        self.lanes, self.history = page.locator(".timeline-names > div"), page.locator("#history")

    @classmethod
    def start(cls, site, open_page, videos, seconds=20, lead="lead"):
        roles = {lead: "lead", **dict.fromkeys(LABELLERS, "labeller")}
        project = site.project(clips(site, 3, seconds)[: len(videos)], roles)
        review = cls(open_page(site.people[lead]), site.people[lead], project)
        if videos:
            review.import_marks(videos)
        return review

    def import_marks(self, videos):
        """For each video, a list of (start_s, end_s, class) for each labeller in turn."""
        names = [video["name"] for video in self.project["videos"]] or ["no-footage"]
        rows = [
            ",".join(map(str, (name, labeller, *mark)))
            for name, ballots in zip(names, videos, strict=False)
            for labeller, marks in zip(LABELLERS, ballots, strict=False)
            for mark in marks or [("", "", "")]
        ]
        text = "\n".join(["video,labeller,start,end,class", *rows])
        self.project_api("POST", "import/", files={"file": ("marks.csv", text)})

    def project_api(self, method, path, **options):
        return self.person.api(method, f"projects/{self.project['id']}/{path}", **options)

    def settle(self, query=""):
        self.page.goto(f"/projects/{self.project['id']}/settle/{query}")
        return self

    def visit(self, query="", video_id=None):
        self.page.goto(f"/videos/{video_id or self.video_id}/{query}")
        return self

    def ready(self):
        expect(self.page.locator("#review[data-ready]")).to_be_attached()

    def asks(self, stretch):
        expect(self.selected).to_have_text(stretch)
        self.ready()

    def rule(self, key):
        self.ready()
        self.press(key)

    def act(self, name, confirm=None):
        self.button("This video").click()
        self.page.locator("#actions").get_by_role("button", name=name).click()
        if confirm:
            self.dialog.get_by_role("button", name=confirm).click()
            expect(self.dialog).to_be_hidden()

    def all_settled(self):
        expect(self.page.get_by_role("heading", name="All settled")).to_be_visible()

    def data(self):
        return self.person.api("GET", f"videos/{self.video_id}/review/")

    def rulings(self):
        names = {class_id: name for name, class_id in self.class_ids.items()}
        return [
            (r["start_ms"], r["end_ms"], names.get(r["class_id"])) for r in self.data()["ruled"]
        ]

    def table(self):
        return self.named(self.project_api("GET", "table/?page_size=1000")["results"])

    def queue(self):
        return [
            (r["start_ms"], r["end_ms"]) for r in self.project_api("GET", "disputes/")["results"]
        ]
