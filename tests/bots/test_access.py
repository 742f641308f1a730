"""Reaching a bot behind OAuth, a company's own CA or a proxy."""

import shutil
import ssl
import subprocess
import sys
from pathlib import Path

import pytest
from bot_fixtures import SECRET, bot_file, bot_server, run_on, talk  # noqa: F401
from bot_server import BotServer, Said
from helpers import saved_text
from provider import reply

import spine
from spine.wire.faults import Fault
from spine.wire.network import Network


@pytest.mark.parametrize(("uses", "one_token"), [(10, False), (10, True), (1, True)])
def test_many_conversations_share_tokens_that_run_out(server, uses, one_token):
    server.token_uses, server.one_token = uses, one_token
    held = talk(bot_file(server, "oauth"), turns=3, conversations=32)
    assert [[r.text for r in replies] for replies in held] == [[reply(4, n) for n in range(3)]] * 32


@pytest.mark.parametrize(("life", "tokens"), [(3600, 1), ("3599.0", 1), ("", 1), (1e-9, 3)])
def test_a_token_is_renewed_when_it_expires(server, life, tokens):
    server.token_life = life
    talk(bot_file(server, "oauth"), turns=3)
    assert (len(server.tokens), len(server.heard)) == (tokens, tokens + 3)


def test_a_server_that_wants_the_secret_in_the_form(server):
    server.on = lambda h: Said({}, status=401) if "Basic" in str(h.headers) else None
    oauth = {"token_url": "${BOT_TOKEN_URL}", "client_id": "me", "client_secret": "${BOT_SECRET}"}
    talk(bot_file(server, "oauth", oauth=oauth | {"scope": ["a", "b"], "audience": "bot"}))
    asked = {"grant_type": "client_credentials", "scope": "a b", "audience": "bot"}
    assert server.heard[1].body == asked | {"client_id": "me", "client_secret": SECRET}


@pytest.mark.parametrize("refuses", ["token", "oauth"])
def test_refused_credentials_stop_the_run_and_are_not_shown(provider, server, refuses):
    server.on = lambda h: Said(vars(h), status=401) if refuses in h.path else None
    with pytest.raises(spine.Halt, match="rejected the key") as stopped:
        run_on(provider, bot_file(server, "oauth"))
    assert not any(key in str(stopped.value) for key in [SECRET, *server.tokens])


@pytest.mark.parametrize(("wire", "header"), [("oauth", "Authorization"), ("cookie", "Cookie")])
def test_an_echoed_token_or_cookie_is_not_saved(provider, server, wire, header):
    def crash(heard):
        return Said(f"Crashed on {heard.headers[header][-32:]}", status=500)

    server.on = lambda heard: crash(heard) if "aunt" in str(heard.body) else None
    saved = saved_text(run_on(provider, bot_file(server, wire), limit=1).folder)
    assert "Crashed on [redacted]" in saved
    assert not any(key in saved for key in [SECRET, server.heard[-1].headers[header][-32:]])


@pytest.fixture
def private(server):
    """A server whose certificate, in certs/ca.pem, nobody trusts yet."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl")
    Path("certs").mkdir()
    command = "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -nodes "
    command += "-subj /CN=bot -addext subjectAltName=IP:127.0.0.1 -keyout key.pem -out certs/ca.pem"
    subprocess.run(command.split(), check=True, capture_output=True)
    tls = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    tls.load_cert_chain("certs/ca.pem", "key.pem")
    secure = BotServer(tls)
    yield secure
    secure.stop()


def test_a_ca_is_found_beside_the_file(private):
    with pytest.raises(Fault, match="`ca`"):
        talk(bot_file(private))
    bot_file(private, ca="ca.pem")
    Path("bot.yaml").rename("certs/bot.yaml")
    assert talk("http:certs/bot.yaml")[0][0].text == reply(4)


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_a_ca_in_a_standard_variable(private, cli, monkeypatch, variable):
    monkeypatch.setenv(variable, "certs/ca.pem")
    assert talk(bot_file(private))[0][0].text == reply(4)
    assert cli("check", f"vllm:m@{private.url}/agent/4/v1").code == 0


@pytest.mark.parametrize("variable", ["SSL_CERT_FILE", "REQUESTS_CA_BUNDLE"])
def test_litellm_trusts_that_ca_too_and_else_names_the_cause(private, monkeypatch, variable):
    monkeypatch.setenv("HOSTED_VLLM_API_BASE", f"{private.url}/agent/4/v1")
    check = [sys.executable, "-m", "spine", "check", "--target", "hosted_vllm/m"]
    refused = subprocess.run(check, capture_output=True, text=True)
    assert (refused.returncode, "SSL_CERT_FILE" in refused.stdout + refused.stderr) == (3, True)
    monkeypatch.delenv("SSL_CERT_FILE", raising=False)
    monkeypatch.setenv(variable, "certs/ca.pem")
    assert subprocess.run(check, capture_output=True).returncode == 0


def test_a_proxy_gets_its_own_password_and_nobody_gets_netrc(server, cli, monkeypatch):
    Path("netrc").write_text("default login me password from-netrc")
    monkeypatch.setenv("NETRC", "netrc")
    monkeypatch.setenv("HTTP_PROXY", server.url.replace("//", "//me:pass1234@"))
    assert cli("check", "vllm:m@http://bot.invalid/agent/4/v1").code == 0
    talk(bot_file(server, url="http://bot.invalid/plain/4"))
    assert all(heard.path.startswith("http://bot.invalid/") for heard in server.heard)
    assert all("Proxy-Authorization" in heard.headers for heard in server.heard)
    talk(bot_file(server))
    assert server.heard[-1].path == "/plain/4"
    assert not any("Authorization" in heard.headers for heard in server.heard)


def test_the_files_proxy_serves_every_host_and_its_refusal_is_named(server):
    talk(bot_file(server, "oauth", proxy=server.url))
    assert [heard.path for heard in server.heard] == [
        f"{server.url}/token",
        f"{server.url}/oauth/4",
    ]
    with pytest.raises(Fault, match="proxy refused: HTTP 407"):
        talk(bot_file(server, url=server.url.replace("http", "https"), proxy=server.url))


def test_which_hosts_go_through_the_proxy(server, monkeypatch):
    monkeypatch.setenv("HTTPS_PROXY", "127.0.0.1:9")
    monkeypatch.setenv("NO_PROXY", ".inside.invalid, 192.0.2.0/24")
    network = Network()
    direct = ["bot.inside.invalid", "192.0.2.7", "localhost:80", "[::1]", "127.0.0.1"]
    assert {network.path_to(f"https://{host}/").proxy for host in direct} == {None}
    assert network.path_to("https://bot.invalid/").proxy == "http://127.0.0.1:9"
    assert network.path_to("http://bot.invalid/").proxy is None
    assert Network(proxy="").path_to("https://bot.invalid/").proxy is None
