"""The kinds of job, and the task that asks for each."""

from dataclasses import replace
from datetime import timedelta
from enum import StrEnum

from pydantic import BaseModel

from bot.github.webhook import Notice
from bot.store.jobs import Priority, Task
from bot.store.repositories import Repository

AT_ONCE = timedelta()  # A job returns this to be run again, behind its peers.


class JobKind(StrEnum):
    DELIVERY = "delivery"
    TRIAGE = "triage"
    REVISIT = "revisit"
    CATCH_UP = "catch-up"
    CATCH_UP_REPOSITORY = "catch-up-repository"
    BACKFILL = "backfill"
    TRAIN = "train"
    RECLASSIFY = "survey"
    REREAD = "reread"
    ERASE = "erase"
    CONFIRM = "confirm"
    MINIMISE = "minimise"
    BISECT = "bisect"  # Followed by the name of a repository.
    PLAN_RECHECKS = "plan-rechecks"
    RECHECK = "recheck"


class Subject(BaseModel):
    repository_id: int = 0
    number: int = 0


class LaterError(Exception):
    """Nothing is wrong, but the job must wait."""

    def __init__(self, wait: timedelta, reason: str) -> None:
        super().__init__(reason)
        self.wait = wait


def for_delivery(delivery_id: str, notice: Notice) -> Task:
    queue = str(notice.repository.id) if notice.repository else ""
    if notice.number is not None:
        lane = _issue_lane(queue, notice.number)
    else:
        lane = f"repository {queue}" if queue else f"installation {notice.installation_id}"
    return Task(delivery_id, JobKind.DELIVERY, lane, queue, notice.model_dump_json(exclude_defaults=True))


def triage(repository: Repository, number: int, kind: JobKind = JobKind.TRIAGE) -> Task:
    lane = _issue_lane(queue_of(repository), number)
    subject = Subject(repository_id=repository.id, number=number)
    return Task(f"{kind} {lane}", kind, lane, queue_of(repository), subject.model_dump_json())


def background(kind: JobKind, repository: Repository | None = None, *, number: int = 0) -> Task:
    subject = Subject(repository_id=repository.id if repository else 0, number=number)
    key = " ".join(str(part) for part in (kind, subject.repository_id, number) if part)
    queue = queue_of(repository) if repository else ""
    return Task(key, kind, key, queue, subject.model_dump_json(), Priority.BACKGROUND)


def recheck(repository: Repository, number: int) -> Task:
    """In the lane of the issue's confirming job, so that the two never make the same runs."""
    lane = background(JobKind.CONFIRM, repository, number=number).lane
    return replace(background(JobKind.RECHECK, repository, number=number), lane=lane)


def bisect(repository: Repository, number: int) -> Task:
    return replace(background(JobKind.BISECT, repository, number=number), kind=bisect_kind(repository.name))


def bisect_kind(repository: str) -> str:
    """One kind for each repository, so that only a worker that has its source takes the job."""
    return f"{JobKind.BISECT} {repository.lower()}"


def queue_of(repository: Repository) -> str:
    """The name under which a repository's jobs queue: GitHub's id, which a delivery knows and a rename keeps."""
    return str(repository.github_id or repository.name)


def _issue_lane(queue: str, number: int) -> str:
    return f"issue {queue}#{number}"
