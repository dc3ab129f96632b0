"""Scripted labellers, and what to look at afterwards."""

import csv
import io

import psutil


def ballot_for(project, video_id):
    """The same from everyone: the whole of the first three seconds, in one of two classes."""
    label = project["classes"][video_id % 2]["id"]
    return {"marks": [{"start_ms": 0, "end_ms": 3000, "class_id": label}]}


def label_everything(person, project):
    """Gives the IDs of the videos whose ballots were acknowledged."""
    done = []
    while task := person.api("POST", f"projects/{project['id']}/next/", {}):
        video_id = task["video"]["id"]
        person.api("PUT", f"videos/{video_id}/draft/", ballot_for(project, video_id))
        assert person.api("POST", f"videos/{video_id}/ballot/", ballot_for(project, video_id))[
            "counted"
        ]
        done.append(video_id)
    return done


def rows(text):
    return list(csv.DictReader(io.StringIO(text)))


def processes_of(site):
    """Everything that runs on this site's data folder, whoever its parent is by now."""
    found = psutil.process_iter(["cmdline", "environ", "status"])
    return [
        process
        for process in found
        if (process.info["environ"] or {}).get("CLIPJURY_HOME") == str(site.home)
        and process.info["status"] != psutil.STATUS_ZOMBIE
    ]
