"""The keyless judge's inference model, converted once to OpenVINO and kept in the cache."""

import threading
from pathlib import Path
from typing import Any

import numpy as np
import openvino
from numpy.typing import NDArray
from transformers import AutoTokenizer

from spine.embedded.worker import convert
from spine.files import cache_dir

MODEL = "MoritzLaurer/DeBERTa-v3-large-mnli-fever-anli-ling-wanli"
LAYERS = (12, 16, 20, 24)
MAX_TOKENS = 1024
ENTAILS, CONTRADICTS = 0, 2

Array = NDArray[Any]


def converted_path() -> Path:
    return cache_dir() / f"judge--{MODEL.replace('/', '--')}.xml"


def chances(features: Array) -> Array:
    """The model's own three probabilities."""
    odds = np.exp(features[:3] - features[:3].max())
    return np.asarray(odds / odds.sum())


class Encoder:
    def __init__(self) -> None:
        if not converted_path().exists():
            convert("judge", MODEL, converted_path())
        self._tokenizer = AutoTokenizer.from_pretrained(MODEL, split_special_tokens=True)
        # Lower precisions differ between processors, and the thresholds would move with them.
        settings = {
            "INFERENCE_PRECISION_HINT": "f32",
            "DYNAMIC_QUANTIZATION_GROUP_SIZE": 0,
            "ENABLE_CPU_PINNING": False,
        }
        self._model = openvino.Core().compile_model(converted_path(), "CPU", settings)
        self._lock = threading.Lock()

    def infer(self, text: str, claim: str) -> Array | None:
        """The features of a text against a claim, or None if it is empty or too long to read whole.

        They are the three logits, and then for each layer the first token's state, the text's
        mean and the claim's mean.
        """
        with self._lock:
            ids = self._tokenizer(text.replace("**", ""), claim, verbose=False)["input_ids"]
            end = ids.index(self._tokenizer.sep_token_id)
            if end == 1 or len(ids) > MAX_TOKENS:
                return None
            output = self._model(np.array([ids]))
        logits, states = output[0][0], output[1]
        pooled = (states[:, 0], states[:, 1:end].mean(axis=1), states[:, end:].mean(axis=1))
        return np.concatenate([logits, np.stack(pooled, axis=1).ravel()])
