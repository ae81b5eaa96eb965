"""Where one GitHub is: github.com, an Enterprise Server or a test server."""

from dataclasses import dataclass

from yarl import URL


@dataclass(frozen=True, slots=True)
class Endpoints:
    api_url: str
    graphql_url: str
    web_url: str

    def serves(self, url: str) -> bool:
        """Whether the address is on one of the API's hosts, the only ones that may see a token."""
        return _origin(url) in (_origin(self.api_url), _origin(self.graphql_url))

    def web(self, path: str) -> URL:
        return URL(self.web_url) / path


def _origin(url: str) -> tuple[str, str | None, int | None]:
    parsed = URL(url)
    return parsed.scheme, parsed.host, parsed.port
