"""No route makes more queries in a larger project. Only batches of rows add any."""

from django.db import connection, transaction
from django.test.utils import CaptureQueriesContext

from tests.app import tour
from tests.app.study import Study
from tests.app.test_routes import methods, routes

# What labellers wait for, with savepoints.
PINNED = {"POST api:next": 32, "GET api:task": 7, "PUT api:draft": 11, "POST api:ballot": 29}


def counts(team, videos, folder):
    folder.mkdir()
    found = {}
    with transaction.atomic():
        study = Study(team, videos, folder)
        for stop in tour.stops(study):
            with tour.ready(study, stop) as request, CaptureQueriesContext(connection) as queries:
                request()
            found[str(stop)] = len(queries)
        transaction.set_rollback(True)
    return found


def test_no_route_makes_more_queries_for_more_rows(team, tmp_path, monkeypatch):
    monkeypatch.setattr("annotator.queries.records.BATCH", 2000)
    monkeypatch.setattr("django.db.models.sql.subqueries.GET_ITERATOR_CHUNK_SIZE", 2000)  # deletes
    few, many = counts(team, 20, tmp_path / "few"), counts(team, 60, tmp_path / "many")
    grown = [f"{stop}: {few[stop]} to {n}" for stop, n in many.items() if n > few[stop]]
    assert not grown, grown
    assert {stop: many[stop] for stop in PINNED} == PINNED

    visited = {tuple(stop.split()[:2]) for stop in many}
    assert {name for name, _ in routes()} - {name for _, name in visited} == tour.LEFT_OUT
    offered = {(m, name) for name, route in routes() if "api:" in name for m in methods(route)}
    assert {name for _, name in offered - visited} <= tour.LEFT_OUT
