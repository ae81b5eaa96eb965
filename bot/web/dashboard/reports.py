"""The pages about one report: a stored issue, or one that is pasted to try the bot."""

from dataclasses import replace

from aiohttp import web
from pydantic import BaseModel

from bot.core.comment import render_comment
from bot.core.text.thread import Thread
from bot.services.classify.classifier import Classifier
from bot.services.dashboard import details
from bot.store.dashboard import groups
from bot.web.dashboard.view import PageView, not_found, parse


class Pasted(BaseModel):
    title: str = ""
    body: str = ""


async def issue_page(view: PageView) -> web.Response:
    number = int(view.request.match_info["number"])
    case = await view.context.database.read(details.of_issue, view.context, view.repository, number)
    if case is None:
        raise not_found()
    found = await view.ask(groups.group_of, number)
    return await view.render("issue.html", case=case, group=found and found[0])


async def try_page(view: PageView) -> web.Response:
    return await view.render("try.html", pasted=Pasted(), verdict=None)


async def try_report(view: PageView) -> web.Response:
    pasted = parse(Pasted, dict(await view.request.post()))
    classifier = await view.context.database.read(Classifier.load, view.context, view.repository)
    verdict = await view.context.database.run(classifier.preview, Thread(pasted.title, pasted.body))
    found = await view.context.database.read(details.candidates, view.repository, verdict.matches)
    verdict = replace(verdict, matches=tuple(candidate.match for candidate in found))
    comment = render_comment(verdict)
    return await view.render("try.html", pasted=pasted, verdict=verdict, comment=comment, candidates=found)
