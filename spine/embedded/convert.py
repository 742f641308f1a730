"""Convert a model to OpenVINO with 8-bit weights: `convert chat|judge MODEL PATH`.

It runs as a process of its own, which keeps its memory and its log out of the run.
"""

import sys
import tempfile
from pathlib import Path

import nncf
import openvino
import torch
from openvino_tokenizers import convert_tokenizer
from optimum.intel import OVModelForCausalLM, OVWeightQuantizationConfig
from transformers import AutoModelForSequenceClassification, AutoTokenizer

from spine.embedded.entailment import LAYERS


def convert_chat(model_id: str, folder: Path) -> None:
    tokenizer = AutoTokenizer.from_pretrained(model_id)
    weights = OVWeightQuantizationConfig(bits=8)
    model = OVModelForCausalLM.from_pretrained(model_id, export=True, quantization_config=weights)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    encoder, decoder = convert_tokenizer(tokenizer, with_detokenizer=True)
    openvino.save_model(encoder, f"{folder}/openvino_tokenizer.xml")
    openvino.save_model(decoder, f"{folder}/openvino_detokenizer.xml")


class _Traced(torch.nn.Module):
    """Token ids in; the logits and some layers' hidden states out."""

    def __init__(self, name: str) -> None:
        super().__init__()
        loader = AutoModelForSequenceClassification
        self.model = loader.from_pretrained(name, attn_implementation="eager").float()

    def forward(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        output = self.model(ids, output_hidden_states=True)
        return output.logits, torch.cat([output.hidden_states[layer] for layer in LAYERS])


def convert_judge(name: str, path: Path) -> None:
    example = torch.ones(1, 16, dtype=torch.long)
    with torch.no_grad():
        model = openvino.convert_model(_Traced(name).eval(), example_input=example, input=[1, -1])
    with tempfile.TemporaryDirectory(dir=path.parent, ignore_cleanup_errors=True) as folder:
        whole = Path(folder, "whole.xml")
        openvino.save_model(model, whole)  # NNCF cannot read the graph as it was traced
        small = nncf.compress_weights(openvino.Core().read_model(whole))
        openvino.save_model(small, Path(folder, path.name))
        for part in (path.with_suffix(".bin"), path):  # the .xml comes last and marks it complete
            Path(folder, part.name).replace(part)


if __name__ == "__main__":
    {"chat": convert_chat, "judge": convert_judge}[sys.argv[1]](sys.argv[2], Path(sys.argv[3]))
