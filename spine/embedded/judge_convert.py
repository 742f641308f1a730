"""Convert the judge's model to OpenVINO with 8-bit weights: `judge_convert MODEL XML`.

It runs as a process of its own, which keeps its memory and its log out of the run.
"""

import sys
import tempfile
from pathlib import Path

import nncf
import openvino
import torch
from transformers import AutoModelForSequenceClassification

from spine.embedded.entailment import LAYERS


class _Traced(torch.nn.Module):
    """Token ids in; the logits and some layers' hidden states out."""

    def __init__(self, name: str) -> None:
        super().__init__()
        loader = AutoModelForSequenceClassification
        self.model = loader.from_pretrained(name, attn_implementation="eager").float()

    def forward(self, ids: torch.Tensor) -> tuple[torch.Tensor, torch.Tensor]:
        output = self.model(ids, output_hidden_states=True)
        return output.logits, torch.cat([output.hidden_states[layer] for layer in LAYERS])


def convert(name: str, path: Path) -> None:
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
    convert(sys.argv[1], Path(sys.argv[2]))
