from datetime import timedelta

from django.utils import timezone

from annotator import access
from annotator.compiled import compiled
from annotator.models import Role, User, Video


def videos(project, ids, before, playable):
    found = Video.objects.filter(project=project, pk__in=ids, created_at__lt=before)
    return found.filter(playable=playable).select_related("media", "job").order_by("-pk")


def test_it_gives_what_the_queryset_gives_whatever_it_was_first_called_with(team):
    ids = [team.video(f"v{n}", playable=n % 2 == 0).pk for n in range(5)]
    ids.append(team.video("theirs", project=team.elsewhere).pk)
    fast, sizes = compiled(videos), set()
    for project in (team.project, team.elsewhere):
        for some in (ids[:2], ids[2:4], ids, []):
            for before in (timezone.now(), timezone.now() - timedelta(hours=1)):
                for playable in (True, False):
                    arguments = (project, some, before, playable)
                    assert fast(*arguments) == list(videos(*arguments))
                    sizes.add(len(fast(*arguments)))
    assert sizes == {0, 1, 2, 3}


def test_rows_come_with_their_types_and_relations(team, django_assert_num_queries):
    video = team.video()
    with django_assert_num_queries(1):
        (found,) = compiled(videos)(team.project, [video.pk], timezone.now(), True)
        assert (found.created_at, found.media.duration_ms, found.job) == (
            video.created_at,
            100_000,
            None,
        )
    assert found.playable is True


def test_a_site_admins_query_is_not_reused_for_anyone_else(team):
    site_admin = User.objects.create(username="site-admin", is_superuser=True)
    projects = compiled(access.projects)
    assert projects(site_admin, Role.LABELLER) == [team.project, team.elsewhere]
    assert projects(team.lead, Role.LABELLER) == [team.project]
    assert projects(team.lead, Role.ADMIN) == []
    assert projects(team.outsider, Role.ADMIN) == [team.elsewhere]


def test_an_id_too_large_for_a_column_finds_nothing(team):
    assert team.api(team.labellers[0], "GET", f"videos/{2**70}/task/").status_code == 404


def test_a_deactivated_account_is_logged_out(team):
    client = team.client(team.lead)
    assert client.get("/api/v1/me/").status_code == 200
    User.objects.filter(pk=team.lead.pk).update(is_active=False)
    assert client.get("/api/v1/me/").status_code == 401


def test_a_broken_session_cookie_is_no_login(team):
    cookie = {"Cookie": r'sessionid="abcdefgh\000"'}
    assert team.client(None).get("/api/v1/me/", headers=cookie).status_code == 401
