"""The templates and static files."""

from pathlib import Path

import aiohttp_jinja2
import jinja2
from aiohttp import web

from bot.core.failures.failure import Kind
from bot.core.reproduce import command_line, script
from bot.store.dashboard.scope import MAX_PER_PAGE, NO_COMPONENT
from bot.web.dashboard import charts, comments, formats, frames
from bot.web.dashboard.view import path_of

FOLDER = Path(__file__).parent


def set_up(server: web.Application) -> None:
    static = server.router.add_static("/static", FOLDER / "static", append_version=True)
    environment = aiohttp_jinja2.setup(
        server,
        loader=jinja2.FileSystemLoader(FOLDER / "templates"),
        autoescape=True,
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        auto_reload=False,
    )
    environment.filters |= formats.FILTERS | {"comment_html": comments.to_html, "path_of": path_of}
    environment.globals |= {
        "assets": {file.name: static.url_for(filename=file.name) for file in (FOLDER / "static").iterdir()},
        "bar_chart": charts.bar_chart,
        "spark_path": charts.spark_path,
        "side_by_side": frames.side_by_side,
        "command_line": command_line,
        "script": script,
        "zip": zip,
        "KINDS": [(kind, kind.replace("_", " ").capitalize()) for kind in Kind],
        "MAX_PER_PAGE": MAX_PER_PAGE,
        "NO_COMPONENT": NO_COMPONENT,
    }
