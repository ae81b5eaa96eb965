"""Any list as JSON or CSV: add `format=json` or `format=csv` to its address."""

import csv
import io
from collections.abc import Sequence
from dataclasses import fields
from typing import Any

from aiohttp import web
from pydantic_core import to_jsonable_python

from bot.store.dashboard.scope import Page
from bot.web.dashboard.view import PAGE_DATABASE, filter_of

# A spreadsheet runs a cell that starts with one of these, or with its full-width form.
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


def columns_of(row_type: type) -> list[str]:
    return [field.name for field in fields(row_type)]


def is_wanted(request: web.Request) -> bool:
    return "format" in request.query


async def download(request: web.Request, name: str, columns: Sequence[str], page: Page[Any]) -> web.Response:
    """Each item is a dict, or has the columns as attributes."""
    return await request.app[PAGE_DATABASE].run(_encode, request, name, columns, page)


def _encode(request: web.Request, name: str, columns: Sequence[str], page: Page[Any]) -> web.Response:
    chosen, form = filter_of(request), request.query["format"]
    rows = [{key: row[key] if isinstance(row, dict) else getattr(row, key) for key in columns} for row in page.items]
    items = to_jsonable_python(rows)
    has_more = chosen.start + chosen.per_page < page.total
    following = str(request.rel_url.update_query(page=chosen.page + 1)) if has_more else None
    headers = {"Link": f'<{following}>; rel="next"'} if following else {}
    if form == "json":
        paging = {"total": page.total, "page": chosen.page, "per_page": chosen.per_page, "next": following}
        return web.json_response({**paging, "items": items}, headers=headers)
    if form != "csv":
        raise web.HTTPBadRequest(text="`format` is `json` or `csv`.")
    text = io.StringIO()
    # Quoted, so that no spreadsheet starts a new cell at a semicolon or tab inside one.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows([columns, *(map(_cell, item.values()) for item in items)])
    headers["Content-Disposition"] = f'attachment; filename="{name}.csv"'
    return web.Response(text=text.getvalue(), content_type="text/csv", headers=headers)


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
