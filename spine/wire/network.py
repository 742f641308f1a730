"""How a URL is reached: through which proxy, and trusting which certificates."""

import os
import ssl
from contextlib import suppress
from dataclasses import dataclass
from functools import cached_property
from ipaddress import ip_address, ip_network
from pathlib import Path
from urllib.parse import SplitResult, unquote, urlsplit
from urllib.request import getproxies_environment, proxy_bypass_environment  # type: ignore[attr-defined]

import certifi

from spine.errors import BadInput
from spine.text.redaction import remember


@dataclass(frozen=True, slots=True)
class NetworkPath:
    proxy: str | None
    tls: ssl.SSLContext | bool


class Network:
    """With `proxy` None the standard variables decide, and with "" there is none.

    aiohttp's `trust_env` would read them on every call, and send what it finds in .netrc.
    """

    def __init__(self, ca: Path | None = None, proxy: str | None = None) -> None:
        self.proxy = proxy and _checked_proxy(proxy, "proxy")
        self.variables = getproxies_environment()
        if ca:
            try:
                _trust(self.tls, ca)
            except OSError as error:
                why = "it holds no PEM certificate" if isinstance(error, ssl.SSLError) else ""
                raise BadInput(f"ca: cannot read {ca}: {why or error.strerror}.") from None

    @cached_property
    def tls(self) -> ssl.SSLContext:
        context = ssl.create_default_context()  # it reads SSL_CERT_FILE and SSL_CERT_DIR
        if not os.environ.get("SSL_CERT_FILE"):  # some systems give Python no certificates
            _trust(context, Path(certifi.where()))
        if bundle := os.environ.get("REQUESTS_CA_BUNDLE"):
            with suppress(OSError):  # as OpenSSL does with its own variables
                _trust(context, Path(bundle))
        return context

    def path_to(self, url: str) -> NetworkPath:
        parts = urlsplit(url)
        proxy = self._from_variables(parts) if self.proxy is None else self.proxy
        secure = parts.scheme == "https" or proxy.startswith("https:")
        return NetworkPath(proxy or None, self.tls if secure else True)

    def _from_variables(self, url: SplitResult) -> str:
        proxy, host = self.variables.get(url.scheme), url.hostname or ""
        if not proxy or self._is_direct(host, url.port):
            return ""
        return _checked_proxy(proxy, f"{url.scheme.upper()}_PROXY")

    def _is_direct(self, host: str, port: int | None) -> bool:
        with suppress(ValueError):
            address = ip_address(host)
            if address.is_loopback or address.is_unspecified:
                return True
            for entry in self.variables.get("no", "").split(","):
                with suppress(ValueError):
                    if address in ip_network(entry.strip(), strict=False):
                        return True
        named = proxy_bypass_environment(f"{host}:{port}" if port else host, self.variables)
        return bool(named) or host.rpartition(".")[2] == "localhost"


def _trust(context: ssl.SSLContext, path: Path) -> None:
    context.load_verify_locations(*((None, path) if path.is_dir() else (path,)))


def _checked_proxy(proxy: str, source: str) -> str:
    proxy = proxy if "://" in proxy else f"http://{proxy}"
    with suppress(ValueError):
        parts = urlsplit(proxy)
        remember(unquote(remember(parts.password or "")))
        if parts.scheme in ("http", "https") and parts.hostname and parts.port != 0:
            return proxy
    raise BadInput(f"{source} should look like http://proxy.example.com:3128.")
