"""Runs of the Action, given what a runner gives them."""

from tests.support.commands import in_process
from tests.support.running import QUIET

BOT = "github-actions[bot]"


def bot_comments(issue):
    return [comment for comment in issue.comments if comment.author == BOT]


class Workflow:
    def __init__(self, github, repository, folder):
        self._github, self._repository, self._folder = github, repository, folder
        self.cache = folder / "crash-triage" / "action"
        self.launch = in_process

    def environment(self, event, payload):
        (self._folder / "event.json").write_bytes(payload)
        return QUIET | {
            "GITHUB_API_URL": self._github.endpoints.api_url,
            "GITHUB_GRAPHQL_URL": self._github.endpoints.graphql_url,
            "GITHUB_EVENT_NAME": event,
            "GITHUB_EVENT_PATH": str(self._folder / "event.json"),
            "GITHUB_REPOSITORY": self._repository.full_name,
            "GITHUB_TOKEN": self._github.workflow_token(self._repository),
            "DATA_DIR": str(self.cache.parent),
        }

    def run(self, event, payload, *arguments, status=0, **variables):
        result = self.launch(["action", *arguments], self.environment(event, payload) | variables)
        assert status in (None, result.returncode), result.stderr
        return result

    def on_schedule(self, *arguments):
        return self.run("schedule", b"{}", *arguments)

    def on_last_event(self, **options):
        """Earlier events get no run, as when GitHub cancels those that are waiting."""
        self._last = self._github.outbox.take()[-1]
        return self.rerun(**options)

    def rerun(self, **options):
        return self.run(self._last.name, self._last.body, **options)
