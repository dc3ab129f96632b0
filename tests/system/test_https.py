"""The nginx recipe of the docs, in front of a real server."""

import shutil
import ssl
import subprocess
from contextlib import suppress

import httpx
import pytest

from clipjury.processes import child
from tests.conftest import ROOT
from tests.services import free_port, wait_for
from tests.site import Person, Site
from tests.videos import numbered_video


@pytest.fixture(scope="module")
def behind_nginx(tmp_path_factory):
    if not shutil.which("nginx"):
        pytest.skip("needs nginx: apt install nginx-light")
    folder, port = tmp_path_factory.mktemp("https"), free_port()
    url = f"https://127.0.0.1:{port}"
    site = Site(folder / "home", CLIPJURY_URL=url)
    certify = "openssl req -x509 -newkey rsa:2048 -nodes -keyout privkey.pem -out fullchain.pem"
    names = ["-subj", "/CN=test", "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run([*certify.split(), *names], cwd=folder, check=True, capture_output=True)

    recipe = (ROOT / "docs" / "nginx.conf").read_text()
    recipe = recipe.replace("listen 443", f"listen 127.0.0.1:{port}")
    recipe = recipe.replace("/etc/ssl/clipjury", str(folder)).replace(":8000", f":{site.port}")
    kinds = ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    paths = "".join(f"{kind}_temp_path {folder}/{kind};" for kind in kinds)
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid {folder}/pid; events {{}}\n"
        f"http {{ access_log {folder}/access.log; {paths}\n{recipe} }}"
    )
    admin = Person(url, "admin")
    trust = ssl.create_default_context(cafile=folder / "fullchain.pem")
    headers = {"Origin": url}
    admin.http = httpx.Client(base_url=url, verify=trust, headers=headers, trust_env=False)
    admin.http.timeout = 120

    def answers():
        with suppress(httpx.TransportError):
            return admin.http.get("/healthz").is_success

    with site, child(["nginx", "-e", "stderr", "-c", folder / "nginx.conf"]):
        wait_for(answers, "nginx")
        site.people["admin"] = admin.join(site.printed_links()[0])
        yield site


def test_the_deployment_check_is_clean(behind_nginx):
    assert "no issues" in behind_nginx.run("check", "--deploy", "--fail-level", "WARNING").stdout


def test_cookies_are_secure_and_no_invitation_is_logged(behind_nginx):
    assert all(cookie.secure for cookie in behind_nginx.admin.http.cookies.jar)
    assert "max-age" in behind_nginx.admin.http.get("/").headers["strict-transport-security"]
    assert "/join/" not in behind_nginx.home.with_name("access.log").read_text()


def test_a_large_upload_goes_in_and_can_be_sought(behind_nginx, tmp_path):
    path, padding = tmp_path / "large.mp4", 60 * 2**20
    numbered_video(path, rate="10", seconds=2)
    with path.open("ab") as file:
        file.write((padding + 8).to_bytes(4) + b"free" + bytes(padding - 4) + b"last")
    (video,) = behind_nginx.project([path], roles={})["videos"]
    end = behind_nginx.admin.http.get(
        f"/api/v1/videos/{video['id']}/play/", headers={"Range": "bytes=-4"}
    )
    assert (end.status_code, end.content) == (206, b"last")


def test_a_command_in_a_shell_without_the_address_still_links_to_it(behind_nginx):
    shell = Site(behind_nginx.home)
    shell.run("project", "Linked")
    link = shell.run("member", "Linked", "lead", "--role", "lead").stdout
    assert link.startswith(behind_nginx.environment["CLIPJURY_URL"] + "/join/")


def test_another_host_name_is_told_the_right_one(behind_nginx):
    response = behind_nginx.admin.http.get("/", headers={"Host": "other.test"})
    assert (response.status_code, "CLIPJURY_URL" in response.text) == (400, True)
