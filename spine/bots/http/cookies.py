"""The cookies of one conversation, in a jar of aiohttp's."""

import re
from collections.abc import Mapping

from aiohttp import ClientResponse, CookieJar
from yarl import URL

SESSION_COOKIE = re.compile(r"sess|conv|thread|chat|dialog|(?<![a-z])sid(?![a-z])", re.I)


class Cookies:
    """`wanted` is the file's `cookies`. Left unset, it keeps those named like a session, since
    a bot that needs one would otherwise meet every message as the first."""

    def __init__(self, wanted: bool | None) -> None:
        self.wanted = wanted
        self.jar: CookieJar | None = None
        self.values: dict[str, str] = {}  # what the next request sends

    def take(self, response: ClientResponse) -> None:
        if self.wanted is False or not response.cookies:
            return
        if self.jar is None:
            self.jar = CookieJar(unsafe=True, quote_cookie=False)  # unsafe: from an IP address too
        self.jar.update_cookies(response.cookies, _as_secure(response.url))
        self._choose(response.url)

    def _choose(self, url: URL) -> None:
        found = self.jar.filter_cookies(_as_secure(url)).items() if self.jar is not None else ()
        self.values = {
            n: c.coded_value for n, c in found if self.wanted or SESSION_COOKIE.search(n)
        }

    def added_to(self, headers: Mapping[str, str], url: str) -> Mapping[str, str]:
        """A cookie set in the bot's file wins over the server's, unless `cookies: true`."""
        self._choose(URL(url))
        if not self.values:
            return headers
        header = next((name for name in headers if name.lower() == "cookie"), "Cookie")
        typed = dict(re.findall(r"([^;=\s]+)=([^;]*)", headers.get(header, "")))
        merged = typed | self.values if self.wanted else self.values | typed
        return {**headers, header: "; ".join(f"{name}={value}" for name, value in merged.items())}


def _as_secure(url: URL) -> URL:
    """A Secure cookie that came over plain HTTP is no less safe for going back the same way."""
    return url.with_scheme("https")
