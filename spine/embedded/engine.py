"""Text generation on the CPU with OpenVINO GenAI: 8-bit weights, batching and prefix reuse."""

import asyncio
import itertools
import json
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any
from weakref import WeakValueDictionary

import numpy as np
import openvino
import openvino_genai as genai
from filelock import FileLock
from transformers import AutoConfig, AutoTokenizer

from spine.embedded.worker import compute, convert
from spine.errors import BadInput, CutShort
from spine.files import cache_dir
from spine.types.chat import Message, Reply, Request, alternating

CACHE_GB = 3  # of keys and values: about 30,000 tokens of SmolLM2-1.7B
THINK = "<think>"


def _folder_of(model_id: str) -> Path:
    return cache_dir() / f"{model_id.strip('./').replace('/', '--')}-int8"


def is_converted(model_id: str) -> bool:
    return _folder_of(model_id).is_dir()


def converted(model_id: str, say: Callable[[str], None]) -> Path:
    """The folder of the model's OpenVINO form, made on first use."""
    folder = _folder_of(model_id)
    with FileLock(f"{folder}.lock"):
        if not folder.is_dir():
            say(f"Converting {model_id}, into {folder}. This happens once and takes minutes.")
            with TemporaryDirectory(dir=folder.parent) as scratch:
                convert("chat", model_id, draft := Path(scratch, "model"))
                draft.rename(folder)
    return folder


@dataclass
class _Generation:
    handle: Any
    done: asyncio.Future[Any]  # its status when it ended; the next step marks a stopped one IGNORED
    tokens: list[int] = field(default_factory=list)


class Engine:
    def __init__(self, model_id: str, say: Callable[[str], None]) -> None:
        folder = converted(model_id, say)
        self.tokenizer = AutoTokenizer.from_pretrained(folder)
        if not self.tokenizer.chat_template:
            raise BadInput(f"{model_id} has no chat template. Choose an instruction-tuned model.")
        self.reasons = THINK in str(self.tokenizer.chat_template)
        self.context: int = AutoConfig.from_pretrained(folder).max_position_embeddings
        scheduler = genai.SchedulerConfig()
        scheduler.enable_prefix_caching = True
        scheduler.cache_size = CACHE_GB
        unpinned = {"ENABLE_CPU_PINNING": False}  # pinned threads stall behind any other program
        self.pipeline = genai.ContinuousBatchingPipeline(str(folder), scheduler, "CPU", unpinned)
        self.numbers = itertools.count()
        self.active: list[_Generation] = []
        self.driver: asyncio.Task[None] | None = None
        self.openings = WeakValueDictionary[tuple[Message, ...], asyncio.Lock]()

    async def generate(
        self,
        request: Request,
        *,
        max_tokens: int,
        temperature: float,
        top_p: float,
        reasoning: bool = False,
    ) -> Reply:
        """Requests that open alike take turns. OpenVINO GenAI lets those that continue one cached
        reply write into its last block together, and each then answers from the others' text."""
        opening = itertools.takewhile(lambda m: m.role != "assistant", request.messages)
        async with self.openings.setdefault(tuple(opening), asyncio.Lock()):
            return await self._generate(request, max_tokens, temperature, top_p, reasoning)

    async def _generate(
        self, request: Request, max_tokens: int, temperature: float, top_p: float, reasoning: bool
    ) -> Reply:
        said = alternating(request.messages)
        chat = [{"role": m.role, "content": self._defuse(m.content)} for m in said]
        text = self.tokenizer.apply_chat_template(
            chat, add_generation_prompt=True, tokenize=False, enable_thinking=reasoning
        )
        # Open the trace for it, or it copies its earlier replies, which show no reasoning.
        opened = f"{THINK}\n" if reasoning else ""
        text += "" if text.rstrip().endswith(THINK) else opened
        prompt = self.tokenizer.encode(text, add_special_tokens=False)
        if len(prompt) + max_tokens > self.context:
            raise CutShort("context_overflow", f"The model reads at most {self.context} tokens.")
        config = self.pipeline.get_config()
        config.max_new_tokens = max_tokens
        config.do_sample = temperature > 0
        config.temperature, config.top_p = temperature or 1.0, top_p
        config.rng_seed = request.seed
        if request.schema:
            config.structured_output_config = genai.StructuredOutputConfig(
                json_schema=json.dumps(request.schema)
            )
        ids = openvino.Tensor(np.array([prompt], dtype=np.int64))
        handle = self.pipeline.add_request(next(self.numbers), ids, config)
        job = _Generation(handle, asyncio.get_running_loop().create_future())
        self.active.append(job)
        if self.driver is None or self.driver.done():
            self.driver = asyncio.create_task(self._drive())
        if await job.done == genai.GenerationStatus.IGNORED:
            raise CutShort("context_overflow", "The conversation does not fit the engine's cache.")
        return Reply(
            opened + self.tokenizer.decode(job.tokens, skip_special_tokens=True),
            finish="length" if len(job.tokens) >= max_tokens else "stop",
            input_tokens=len(prompt),
            output_tokens=len(job.tokens),
            cost=0.0,
        )

    async def idle(self) -> None:
        """Wait until abandoned generations have given back their cache."""
        if self.driver:
            await self.driver

    async def _drive(self) -> None:
        """Step every active generation together until none is left."""
        try:
            while self.active or self.pipeline.has_non_finished_requests():
                await compute(self.pipeline.step)
                self.active = [job for job in self.active if self._advance(job)]
        except RuntimeError as error:
            failed, self.active = self.active, []
            for job in failed:
                if not job.done.done():
                    job.done.set_exception(CutShort("engine_error", str(error), passing=True))

    def _advance(self, job: _Generation) -> bool:
        """Collect a generation's new tokens, and say whether it goes on."""
        while job.handle.can_read():
            for output in job.handle.read().values():
                job.tokens += output.generated_ids
        status = job.handle.get_status()
        running = status == genai.GenerationStatus.RUNNING
        if running and not job.done.cancelled():
            return True
        if running:
            job.handle.stop()
        if not job.done.cancelled():
            job.done.set_result(status)
        return False

    def _defuse(self, text: str) -> str:
        """Keep a typed `<|im_end|>` or the like from acting as the control token."""
        for token in self.tokenizer.all_special_tokens:
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return text
