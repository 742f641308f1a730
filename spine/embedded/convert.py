"""Convert a Hugging Face chat model to OpenVINO with 8-bit weights: `convert MODEL FOLDER`.

It runs as a process of its own, which keeps its memory and its log out of the run.
"""

import sys

from openvino import save_model
from openvino_tokenizers import convert_tokenizer
from optimum.intel import OVModelForCausalLM, OVWeightQuantizationConfig
from transformers import AutoTokenizer


def convert(model_id: str, folder: str) -> None:
    tokenizer = AutoTokenizer.from_pretrained(model_id)
    weights = OVWeightQuantizationConfig(bits=8)
    model = OVModelForCausalLM.from_pretrained(model_id, export=True, quantization_config=weights)
    model.save_pretrained(folder)
    tokenizer.save_pretrained(folder)
    encoder, decoder = convert_tokenizer(tokenizer, with_detokenizer=True)
    save_model(encoder, f"{folder}/openvino_tokenizer.xml")
    save_model(decoder, f"{folder}/openvino_detokenizer.xml")


if __name__ == "__main__":
    convert(*sys.argv[1:])
