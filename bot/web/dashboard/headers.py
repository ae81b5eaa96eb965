"""The headers that every page is sent with."""

from aiohttp import web

_POLICY = (
    "default-src 'none'; script-src 'self'; style-src 'self'; img-src 'self'; connect-src 'self'; "
    "base-uri 'none'; frame-ancestors 'none'"
)


def protect(response: web.StreamResponse, form_action: str = "'self'") -> None:
    """Nothing inline or remote may run or load, and no cache or other site may keep the page."""
    response.headers.update(
        {
            "Content-Security-Policy": f"{_POLICY}; form-action {form_action}",
            "Cache-Control": "no-store",
            "Cross-Origin-Opener-Policy": "same-origin",
            "Cross-Origin-Resource-Policy": "same-origin",
            "Referrer-Policy": "same-origin",
            "X-Content-Type-Options": "nosniff",
        }
    )
