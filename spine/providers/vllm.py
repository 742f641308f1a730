"""`vllm:HF_ID`: a vLLM server that spine starts on loopback and stops."""

import asyncio
import os
import shlex
import shutil
import socket
import subprocess
import sys
import tempfile
from contextlib import suppress
from pathlib import Path

import aiohttp

from spine.errors import BadInput, Halt
from spine.providers import guard
from spine.text.redaction import redact
from spine.types.chat import Model, Reply, Request
from spine.wire.faults import Fault

GPU_SHARE = 0.9
LOG_LINES = 25
SECONDS_TO_DIE = 60
ENVIRONMENT = {
    "VLLM_NO_USAGE_STATS": "1",
    "DO_NOT_TRACK": "1",
    "HF_HUB_DISABLE_TELEMETRY": "1",
    "VLLM_HOST_IP": "127.0.0.1",
    "GLOO_SOCKET_IFNAME": "lo",
}


class Server:
    def __init__(self, model_id: str, arguments: str, servers: int) -> None:
        folders = os.pathsep.join((os.environ.get("PATH", ""), str(Path(sys.executable).parent)))
        program = shutil.which(os.environ.get("SPINE_VLLM", "vllm"), path=folders)
        if not program:
            raise BadInput(
                f"vllm:{model_id} needs vLLM. Install spine's `vllm` extra, or point at a running "
                "server with vllm:NAME@URL."
            )
        try:
            extra = shlex.split(f"{os.environ.get('SPINE_VLLM_ARGS', '')} {arguments}")
        except ValueError as error:
            raise BadInput(f"serve_args: {error}.") from None
        with socket.socket() as probe:
            probe.bind(("127.0.0.1", 0))
            port = probe.getsockname()[1]
        command = [program, "serve", model_id, "--enable-prompt-tokens-details"]
        if servers > 1:
            command += ["--gpu-memory-utilization", f"{GPU_SHARE / servers:.2f}"]
        command += [*extra, "--host", "127.0.0.1", "--port", str(port)]
        self.model_id, self.url = model_id, f"http://127.0.0.1:{port}"
        self.log = tempfile.TemporaryFile("a+b")  # noqa: SIM115 - closed by stop()
        self.process = subprocess.Popen(
            [sys.executable, "-I", guard.__file__, *command],
            stdin=subprocess.PIPE,
            stdout=self.log,
            stderr=subprocess.STDOUT,
            env={**os.environ, **ENVIRONMENT},
            start_new_session=True,
        )

    async def ready(self) -> None:
        """The port opens before the model has loaded; /health tells when it has."""
        async with aiohttp.ClientSession(timeout=aiohttp.ClientTimeout(5)) as session:
            while True:
                self.check()
                with suppress(aiohttp.ClientError, TimeoutError):
                    async with session.get(f"{self.url}/health") as response:
                        if response.ok:
                            return
                await asyncio.sleep(0.3)

    async def wait(self) -> None:
        with suppress(TimeoutError):
            async with asyncio.timeout(SECONDS_TO_DIE):
                while self.process.poll() is None:
                    await asyncio.sleep(0.3)

    def check(self) -> None:
        if self.process.poll() is not None:
            self.log.seek(0)
            tail = self.log.read().decode(errors="replace").splitlines()[-LOG_LINES:]
            log = redact("\n".join(tail))
            raise Halt(f"The vLLM server for {self.model_id} died. Its log ends:\n{log}")

    def stop(self) -> None:
        self.process.communicate()
        self.log.close()


class ServedModel:
    """A model on a server of ours: when a call fails, the server's log may tell why."""

    route = "direct"

    def __init__(self, server: Server, model: Model) -> None:
        self.server, self.model = server, model

    async def complete(self, request: Request) -> Reply:
        try:
            reply = await self.model.complete(request)
        except Fault:
            self.server.check()
            raise
        reply.cost = 0.0
        return reply

    async def why_gone(self) -> None:
        """Once the tries are used up. A dying server closes its port well before it exits."""
        await self.server.wait()
        self.server.check()

    async def close(self) -> None:
        await self.model.close()
