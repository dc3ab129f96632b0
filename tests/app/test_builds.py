from annotator.pipelines.build_folder import lay_out
from annotator.queries import builds as queries
from clipjury.formats.build import Manifest
from tests.app.building import build, filmed


def test_basic(team, tmp_path):
    for n in range(2):
        filmed(team, tmp_path / f"{n}.mp4", f"v{n}", (1, 5, "F"), first_number=1000 * n)
    c = team.client(team.admin)
    assert b"What it would" in c.get(f"/projects/{team.project.pk}/builds/").content
    b = build(team)
    lay_out(b, tmp_path / "b")
    assert Manifest.read(tmp_path / "b/build.json") == queries.manifest(b)
    assert c.get(b.get_absolute_url()).status_code == 200
    assert c.get(f"/projects/{team.project.pk}/builds/").status_code == 200
    assert c.get(f"/api/v1/builds/{b.pk}/sample/?video=v0&first_frame=10").status_code == 200
    print(c.get(f"/api/v1/builds/{b.pk}/").json())
