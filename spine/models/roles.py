"""Open the models of a run, each in its role, and close them again."""

import asyncio
import os
from collections import defaultdict
from collections.abc import AsyncIterator, Callable, Container, Iterator, Mapping, Sequence
from contextlib import AsyncExitStack, asynccontextmanager, contextmanager
from dataclasses import dataclass, field, replace
from importlib import import_module
from importlib.util import find_spec
from pathlib import Path
from pkgutil import resolve_name
from types import ModuleType
from typing import TYPE_CHECKING, Any, cast
from uuid import uuid4

from spine.core import plugins
from spine.core.calls import Calls
from spine.core.chat import Message, Model, Request
from spine.core.errors import BadInput, CutShort, Halt
from spine.core.items import Item
from spine.core.journal import usage_of
from spine.core.manifest import Prompts
from spine.core.settings import ENTAILMENT, ModelSpec, Settings
from spine.judging import Judge
from spine.judging.entailment import EntailmentJudge
from spine.judging.panel import Panel
from spine.judging.prompted import PromptedJudge, Questions
from spine.models.endpoint import TEST_CALL, Endpoint
from spine.models.pace import Pace
from spine.models.params import Params
from spine.models.queue import Queue
from spine.models.remote import Remote
from spine.models.servers import server_of
from spine.models.vllm import ServedModel, Server
from spine.records import Usage

if TYPE_CHECKING:
    from spine.models.embedded.judge import Classifier

Say = Callable[[str], None]
_BOTS = {"python": "spine.models.python_bot:PythonBot", "http": "spine.models.http_bot:HttpBot"}
_TEST = Request([Message("user", 'This is a connection test. Answer only {"ok": true}.')])


@dataclass
class Models:
    settings: Settings
    targets: dict[str, Endpoint] = field(default_factory=dict)  # by label
    proxy: Endpoint | None = None
    judges: dict[str, "Endpoint | Classifier"] = field(default_factory=dict)  # by label
    second_judge: Endpoint | None = None

    def endpoints(self) -> list[Endpoint]:
        everyone = [*self.targets.values(), self.proxy, *self.judges.values(), self.second_judge]
        return [model for model in everyone if isinstance(model, Endpoint)]

    def first(self, role: str) -> Endpoint:
        for model in self.endpoints():
            if model.role == role:
                return model
        raise BadInput(f"This protocol needs a language model as its {role}. Name a --{role}.")

    def panel_for(self, item: Item, prompts: Prompts, calls: Calls) -> Panel:
        questions = Questions(item, prompts, self.settings.judge_context)

        def judge(label: str, model: "Endpoint | Classifier") -> Judge:
            if isinstance(model, Endpoint):
                return PromptedJudge(label, questions, model, calls)
            return EntailmentJudge(label, item, model, calls)

        strong = self.second_judge
        second = judge(strong.spec.label, strong) if strong else None
        judges = [judge(label, model) for label, model in self.judges.items()]
        return Panel(judges, second, confirm=not self.settings.single_verdict)

    async def test(self, requests: Mapping[str, Request], known: Container[str] = ()) -> None:
        """One call to each model that is not `known`, with its role's request, so that a refusal
        shows before the run starts. What the model answers does not matter."""
        remote = [
            end for end in self.endpoints() if end.spec.route != "local" and end.title not in known
        ]
        tests = (
            _test(end, requests.get(end.role.removeprefix("second_"), _TEST)) for end in remote
        )
        for problem in await asyncio.gather(*tests, return_exceptions=True):
            if problem:
                raise problem

    def tested(self) -> Usage:
        """What the test calls used."""
        total = Usage()
        for end in self.endpoints():
            for reply in end.test_replies:
                total.add(usage_of(reply))
        return total

    def windows(self) -> dict[str, int | None]:
        return {end.title: end.window for end in self.endpoints()}

    def sent(self) -> dict[str, Any]:
        return {
            end.title: {"params": end.params.sent(), "dropped": sorted(end.params.dropped)}
            for end in self.endpoints()
            if end.params
        }

    def recall(self, sent: dict[str, Any]) -> None:
        """Leave out again what the models rejected earlier in this run."""
        for end in self.endpoints():
            if end.params:
                end.params.dropped |= set(sent.get(end.title, {}).get("dropped", ()))


async def _test(end: Endpoint, request: Request) -> None:
    try:
        await end.complete(replace(request, conversation=f"{TEST_CALL}{uuid4().hex[:8]}"))
    except CutShort as why:
        failure = Halt if why.passing and why.cause != "bot_error" else BadInput
        raise failure(f"The {end.title} failed a test call. {why}") from None


def _embedded(model: str) -> ModuleType:
    if not has_embedded():
        raise BadInput(
            f'{model} needs the `local` extra: pip install ".[local]" in a checkout. '
            "Or name other models with --target, --proxy and --judge."
        )
    return import_module("spine.models.embedded.models")


def has_embedded() -> bool:
    return all(map(find_spec, ("openvino_genai", "optimum", "torch")))


def starts_server(spec: ModelSpec) -> bool:
    return spec.route == "vllm" and "@" not in spec.address


@asynccontextmanager
async def open_models(settings: Settings, say: Say, processes: int = 1) -> AsyncIterator[Models]:
    """`processes` is the number of those that call the same models, and so split their pace."""
    async with AsyncExitStack() as stack:
        opener = _Opener(stack, say, [*settings.specs().values()], Remote(settings.turns))
        models = Models(settings)
        models.targets = {spec.label: await opener.open(spec, "target") for spec in settings.target}
        models.proxy = await opener.open(settings.proxy, "proxy") if settings.proxy else None
        for spec in settings.judge:
            prompted = spec.model != ENTAILMENT
            judge = await opener.open(spec, "judge") if prompted else opener.classifier()
            models.judges[spec.label] = judge
        if settings.second_judge:
            models.second_judge = await opener.open(settings.second_judge, "second_judge")
        _share(models.endpoints(), processes)
        yield models


def _share(endpoints: Sequence[Endpoint], processes: int) -> None:
    """Roles on one server wait in one queue, and those with one model and key keep one pace."""
    queues: dict[str, Queue] = defaultdict(Queue)
    alike: dict[tuple[str, ...], list[Endpoint]] = defaultdict(list)
    for end in endpoints:
        end.queue = queues[server_of(end.spec)]
        alike[end.spec.model, end.spec.api_base, end.spec.api_key_env].append(end)
    for ends in alike.values():
        limits = zip(
            *((e.spec.requests_per_minute, e.spec.tokens_per_minute) for e in ends), strict=True
        )
        requests, tokens = (min(filter(None, given), default=0) / processes for given in limits)
        pace = Pace(requests, tokens) if requests or tokens else None
        for end in ends:
            end.pace = pace


class _Opener:
    """Roles that name the same model share its server or engine."""

    def __init__(
        self, stack: AsyncExitStack, say: Say, specs: Sequence[ModelSpec], remote: Remote
    ) -> None:
        self.stack, self.say, self.remote = stack, say, remote
        self.serve_args: dict[str, str] = {}
        for spec in filter(starts_server, specs):
            known = self.serve_args.get(spec.address)
            if known and spec.serve_args not in ("", known):
                raise BadInput(f"{spec.model} has one server, but two different serve_args.")
            self.serve_args[spec.address] = known or spec.serve_args
        self.servers: dict[str, Server] = {}
        self.engines: dict[str, Any] = {}
        self.home = Path.cwd()

    @contextmanager
    def _at_home(self) -> Iterator[None]:
        """A bot may change the working directory. Every path means what it meant before that."""
        moved = Path.cwd()
        os.chdir(self.home)
        yield
        if Path.cwd() == self.home:
            os.chdir(moved)

    def classifier(self) -> "Classifier":
        with self._at_home():
            classifier: Classifier = _embedded(ENTAILMENT).open_classifier(self.say)
        return classifier

    async def open(self, spec: ModelSpec, role: str) -> Endpoint:
        params = Params(spec, role)
        with self._at_home():
            if spec.route in ("vllm", "litellm"):
                model, window = await self._remote(spec, params)
            else:
                model, window = self._own(spec, role, params), None
        self.stack.push_async_callback(model.close)
        stateful = getattr(model, "stateful", False)
        if stateful and role != "target":
            raise BadInput(f"As the {role}, {spec.model} must take `messages` and keep no state.")
        end = Endpoint(spec, role, model, None if spec.is_bot else params, stateful=stateful)
        end.window = end.window or window
        return end

    def _own(self, spec: ModelSpec, role: str, params: Params) -> Model:
        if spec.route == "local":
            embedded = _embedded(spec.model)
            params.values = embedded.sampling_for(spec, role).model_dump()
            return cast(Model, embedded.open_embedded(spec, role, self.engines, self.say))
        if spec.is_bot:  # by name, so that only the routes in use are imported
            return cast(Model, resolve_name(_BOTS[spec.route])(spec))
        return cast(Model, plugins.load(plugins.ROUTES, spec.route)(spec))

    async def _remote(self, spec: ModelSpec, params: Params) -> tuple[Model, int | None]:
        if not starts_server(spec):
            return await self.remote.open(spec, params)
        server = await self._server(spec.address)
        served = spec.model_copy(update={"model": f"{spec.model}@{server.url}"})
        model, window = await self.remote.open(served, params)
        return ServedModel(server, model), window

    async def _server(self, model_id: str) -> Server:
        if model_id not in self.servers:
            server = Server(model_id, self.serve_args[model_id], len(self.serve_args))
            self.servers[model_id] = server
            self.stack.callback(server.stop)
            self.say(f"Starting vLLM for {model_id} at {server.url}.")
            await server.ready()
        return self.servers[model_id]
