"""Stored issues are read again only when `READING_VERSION` rises, so what is read may not change without it."""

import json

import click
import pytest

from tests.core.versions import RECORD, changed, current, updated


def test_what_is_read_changes_only_with_its_version():
    record = json.loads(RECORD.read_text(encoding="utf-8"))
    for name, now in current().items():
        recorded = record[name]
        differences = changed(recorded, now)
        must_rise = now["version"] <= recorded["released"]
        advice = f"Raise {name}, then run" if must_rise else "That version is not released yet, so just run"
        assert (now["version"], len(differences)) == (recorded["version"], 0), (
            f"{name} {now['version']} is not as recorded, for {differences[:8]}. If the change is meant: "
            f"{advice} `python -m tests.core.versions`."
        )


def state(version, **digests):
    return {"READING_VERSION": {"version": version, "digests": digests}}


RELEASED = {"READING_VERSION": {"released": 2, "version": 2, "digests": {"a": "x", "SIGNATURE_VERSION": "1"}}}


@pytest.mark.parametrize(
    "now", [state(2, a="y"), state(2, SIGNATURE_VERSION="2"), state(1, a="x")], ids=["result", "signature", "lowered"]
)
def test_a_released_version_is_never_recorded_anew(now):
    with pytest.raises(click.ClickException, match="Raise it to 3"):
        updated(RELEASED, now)


def test_a_released_version_takes_new_reports():
    assert updated(RELEASED, state(2, a="x", b="y"))["READING_VERSION"]["digests"] == {"a": "x", "b": "y"}


@pytest.mark.parametrize(("release", "released"), [(False, 2), (True, 3)])
def test_a_raised_version_is_recorded(release, released):
    record = updated(RELEASED, state(3, a="y"), release=release)
    assert record == {"READING_VERSION": {"released": released, "version": 3, "digests": {"a": "y"}}}
