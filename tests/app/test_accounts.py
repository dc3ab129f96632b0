from datetime import timedelta

import pytest
from django.test import Client
from django.utils import timezone
from knox.models import AuthToken

from annotator.actions import accounts, members
from annotator.errors import Conflict
from annotator.models import Invitation, Role, User

PASSWORD = "a long test password"


def join(link, name="", password=PASSWORD):
    client = Client()
    return client, client.post(link, {"username": name, "password": password})


def log_in(name, password=PASSWORD):
    return Client().post("/login/", {"username": name, "password": password}).status_code


def test_the_first_admin_link_works_once(db):
    link = accounts.issue_link(Invitation.Purpose.FIRST_ADMIN)
    client, _ = join(link, "first")
    assert client.get("/projects/new/").status_code == 200
    assert join(link, "second")[1].status_code == 404
    assert [(user.username, user.is_superuser) for user in User.objects.all()] == [("first", True)]


def test_an_invitation_sets_a_password_for_its_own_account_alone(team):
    body = {"username": "Newcomer", "role": "lead"}
    link = team.api(team.admin, "POST", "~/members/", body).json()["link"]
    assert link.split("/")[-2] not in Invitation.objects.get().token_hash
    client, _ = join(link, name="admin")
    assert client.get("/api/v1/me/").json()["username"] == "Newcomer"
    assert client.get("/projects/new/").status_code == 403
    assert log_in("newcomer") == 302


@pytest.mark.parametrize(("host", "warned"), [("127.0.0.1:8000", True), ("testserver", False)])
def test_an_admin_is_told_when_a_link_opens_on_no_other_machine(team, host, warned):
    fields = {"username": "newcomer", "role": "labeller"}
    url = f"/projects/{team.project.pk}/people/"
    page = team.client(team.admin).post(url, fields, headers={"Host": host}).text
    assert f"http://{host}/join/" in page
    assert ("only on the server's own machine" in page) == warned


def test_a_weak_password_does_not_spend_the_link(team):
    _, link = members.invite(team.admin, team.project, "newcomer", Role.LABELLER)
    assert "too common" in join(link, password="password")[1].text
    assert join(link)[1].status_code == 302


def test_a_link_stops_working_when_it_expires_or_is_replaced_or_its_member_removed(team):
    user, replaced = members.invite(team.admin, team.project, "newcomer", Role.LABELLER)
    expired = members.password_link(team.admin, user)
    assert Client().get(replaced).status_code == 404
    Invitation.objects.update(expires_at=timezone.now() - timedelta(seconds=1))
    assert Client().get(expired).status_code == 404
    removed = members.password_link(team.admin, user)
    members.remove_member(user.memberships.get())
    assert Client().get(removed).status_code == 404


def test_an_admin_gets_no_link_to_an_account_that_is_in_use_or_reaches_further(team):
    with pytest.raises(Conflict):
        members.invite(team.outsider, team.elsewhere, team.lead.username, Role.LABELLER)
    assert not team.elsewhere.memberships.filter(user=team.lead).exists()

    join(members.password_link(team.admin, team.lead))
    assert members.invite(team.outsider, team.elsewhere, "lead", Role.LABELLER)[1] is None
    team.lead.refresh_from_db()
    with pytest.raises(Conflict):
        members.password_link(team.admin, team.lead)


def test_an_account_without_a_password_cannot_log_in(team):
    assert log_in("lead", "") == log_in("lead", team.lead.password) == 200


def test_guessing_is_throttled_in_any_letter_case(team):
    join(members.password_link(None, team.lead))
    for number in range(10):
        log_in("LEAD" if number % 2 else "lead", "a guess")
    assert log_in("Lead") == 429


def test_a_token_is_stored_hashed_and_can_be_revoked(team):
    token = accounts.create_token(team.lead)

    def status():
        return Client().get("/api/v1/me/", headers={"Authorization": f"Bearer {token}"}).status_code

    assert status() == 200
    assert token not in str(list(AuthToken.objects.values()))
    team.client(team.admin).post(f"/account/tokens/{AuthToken.objects.get().token_key}/revoke/")
    assert status() == 200
    team.client(team.lead).post(f"/account/tokens/{AuthToken.objects.get().token_key}/revoke/")
    assert status() == 401


def test_a_session_needs_its_csrf_token_to_write(team):
    client = Client(enforce_csrf_checks=True)
    client.force_login(team.labellers[0], "annotator.logins.ModelBackend")
    assert client.post(f"/api/v1/projects/{team.project.pk}/next/").status_code == 403


def test_the_only_admin_cannot_step_down(team):
    response = team.api(team.admin, "PATCH", f"~/members/{team.admin.pk}/", {"role": "lead"})
    assert "only admin" in response.json()["detail"]
