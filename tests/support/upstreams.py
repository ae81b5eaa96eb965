"""Loading a tracker that has no App, as `crash-triage backfill` does with a person's token."""

from bot.app import open_context
from bot.services.history import backfill
from tests.support.running import settings_for


async def backfill_upstream(bot, tracker):
    settings = settings_for(bot.github, bot.context.settings.data_dir, github_token=bot.github.token_for("operator"))
    async with open_context(settings, use_token=True) as context:
        await backfill.read_pages(context, await backfill.connect(context, tracker.full_name), lambda *_: True)
