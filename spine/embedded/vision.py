"""Generation from images and text on the CPU, with transformers. For SmolVLM."""

from dataclasses import dataclass, field
from functools import lru_cache, partial
from typing import Any

import torch
from PIL import Image, ImageOps
from transformers import AutoConfig, AutoModelForImageTextToText, AutoTokenizer
from transformers.models.idefics3.image_processing_pil_idefics3 import Idefics3ImageProcessorPil
from transformers.models.idefics3.processing_idefics3 import Idefics3Processor

from spine.embedded.worker import compute
from spine.errors import BadInput, CutShort
from spine.types.chat import Message, Reply, Request

REMEMBERED = 32  # images


def sees(model_id: str) -> bool:
    return hasattr(AutoConfig.from_pretrained(model_id), "vision_config")


@dataclass
class _Memory:
    """The last prompt about some images, with its keys and values."""

    tokens: list[int] = field(default_factory=list)
    cache: Any = None


class VisionEngine:
    """An image is read as one tile, and once for all the branches of its conversation."""

    def __init__(self, model_id: str) -> None:
        if AutoConfig.from_pretrained(model_id).model_type != "idefics3":
            raise BadInput(f"The embedded engine sees only with SmolVLM. Use vllm:{model_id}.")
        self.model = AutoModelForImageTextToText.from_pretrained(model_id, dtype=torch.float32)
        self.tokenizer = AutoTokenizer.from_pretrained(model_id)
        self.pixels = Idefics3ImageProcessorPil.from_pretrained(model_id, do_image_splitting=False)
        about, _ = Idefics3Processor.get_processor_dict(model_id)
        self.template = about["chat_template"]
        edge, patches = "<fake_token_around_image>", "<image>" * about["image_seq_len"]
        self.image_tokens = f"{edge}<global-img>{patches}{edge}"
        self.context: int = self.model.config.text_config.max_position_embeddings
        self.memory = lru_cache(REMEMBERED)(lambda images: _Memory())

    async def generate(
        self, request: Request, *, max_tokens: int, temperature: float, top_p: float, **_: bool
    ) -> Reply:
        drawn = {"temperature": temperature, "top_p": top_p} if temperature else {}
        try:
            return await compute(partial(self._answer, request, max_tokens, drawn))
        except (RuntimeError, ValueError, OSError) as error:
            raise CutShort("engine_error", str(error), passing=True) from None

    async def idle(self) -> None:
        """It keeps nothing for a generation that was abandoned."""

    def _answer(self, request: Request, max_tokens: int, drawn: dict[str, float]) -> Reply:
        prompt = self._prompt(request)
        if len(prompt) + max_tokens > self.context:
            raise CutShort("context_overflow", f"The model reads at most {self.context} tokens.")
        images = tuple(path for message in request.messages for path in message.images)
        memory = self.memory(images)
        same = [a == b for a, b in zip(memory.tokens, prompt[:-1], strict=False)]
        known, memory.tokens = [*same, False].index(False), []
        if known and self.model.config.image_token_id not in prompt[known:]:
            memory.cache.crop(known)
            given = {"past_key_values": memory.cache}
        else:
            known, given = 0, self._pixels(images) if images else {}
        torch.manual_seed(request.seed)
        ids = torch.tensor([prompt])
        output = self.model.generate(
            input_ids=ids,
            attention_mask=torch.ones_like(ids),
            max_new_tokens=max_tokens,
            do_sample=bool(drawn),
            return_dict_in_generate=True,
            **given,
            **drawn,
        )
        memory.tokens, memory.cache = prompt, output.past_key_values
        special = set(self.tokenizer.all_special_ids)
        new = [t for t in output.sequences[0, len(prompt) :].tolist() if t not in special]
        return Reply(
            self.tokenizer.decode(new).strip(),
            finish="length" if len(new) >= max_tokens else "stop",
            input_tokens=len(prompt),
            output_tokens=len(new),
            cached_tokens=known,
            cost=0.0,
        )

    def _prompt(self, request: Request) -> list[int]:
        chat = [{"role": m.role, "content": self._parts(m)} for m in request.messages]
        text = self.tokenizer.apply_chat_template(
            chat, chat_template=self.template, add_generation_prompt=True, tokenize=False
        )
        text = text.replace("<image>", self.image_tokens)
        return list(self.tokenizer.encode(text, add_special_tokens=False))

    def _parts(self, message: Message) -> list[dict[str, str]]:
        text = message.content
        for token in self.tokenizer.get_added_vocab():  # a typed `<image>` stays text
            text = text.replace(token, f"{token[0]} {token[1:]}")
        return [*({"type": "image"} for _ in message.images), {"type": "text", "text": text}]

    def _pixels(self, paths: tuple[str, ...]) -> dict[str, Any]:
        upright = []
        for path in paths:
            with Image.open(path) as image:
                upright.append(ImageOps.exif_transpose(image))
        return dict(self.pixels([upright], return_tensors="pt"))
