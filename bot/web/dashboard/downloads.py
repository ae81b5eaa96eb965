"""Any list as JSON or CSV: add `format=json` or `format=csv` to its address."""

import csv
import io
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any

from aiohttp import web
from pydantic_core import to_jsonable_python

from bot.web.dashboard.view import filter_of

# A spreadsheet runs a cell that starts with one of these, or with its full-width form.
_FORMULA_STARTS = ("=", "+", "-", "@", "\uff1d", "\uff0b", "\uff0d", "\uff20")


@dataclass(frozen=True, slots=True)
class Table:
    name: str
    columns: Sequence[str]
    rows: Sequence[Mapping[str, Any]]
    total: int


def columns_of(row_type: type) -> list[str]:
    return [field.name for field in fields(row_type)]


def is_wanted(request: web.Request) -> bool:
    return "format" in request.query


def download(request: web.Request, table: Table) -> web.Response:
    chosen, form = filter_of(request), request.query["format"]
    items = [to_jsonable_python({name: row[name] for name in table.columns}) for row in table.rows]
    has_more = chosen.start + chosen.per_page < table.total
    following = str(request.rel_url.update_query(page=chosen.page + 1)) if has_more else None
    headers = {"Link": f'<{following}>; rel="next"'} if following else {}
    if form == "json":
        page = {"total": table.total, "page": chosen.page, "per_page": chosen.per_page, "next": following}
        return web.json_response({**page, "items": items}, headers=headers)
    if form != "csv":
        raise web.HTTPBadRequest(text="`format` is `json` or `csv`.")
    text = io.StringIO()
    # Quoted, so that no spreadsheet starts a new cell at a semicolon or tab inside one.
    csv.writer(text, quoting=csv.QUOTE_NONNUMERIC).writerows(
        [table.columns, *(map(_cell, item.values()) for item in items)]
    )
    headers["Content-Disposition"] = f'attachment; filename="{table.name}.csv"'
    return web.Response(text=text.getvalue(), content_type="text/csv", headers=headers)


def _cell(value: object) -> object:
    if isinstance(value, list):
        value = ", ".join(map(str, value))
    return f"'{value}" if isinstance(value, str) and value.lstrip().startswith(_FORMULA_STARTS) else value
