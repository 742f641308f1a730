"""Real models in this process, with no key and no GPU (extra `local`)."""

import os
import sys

os.environ["OPENVINO_TELEMETRY_OPTOUT"] = "1"
os.environ["NNCF_CI"] = "1"  # NNCF's telemetry switch
os.environ.setdefault("HF_HUB_DISABLE_TELEMETRY", "1")
os.environ.setdefault("HF_HUB_VERBOSITY", "error")
os.environ.setdefault("TRANSFORMERS_VERBOSITY", "error")
os.environ.setdefault("TOKENIZERS_PARALLELISM", "false")

# optimum-intel installs torchvision, which spine never uses and which breaks transformers beside
# a CPU build of torch. transformers looks for it once, so hide it for that moment.
if "torchvision" not in sys.modules:
    sys.modules["torchvision"] = None  # type: ignore[assignment]
    try:
        from transformers.utils import import_utils, logging

        import_utils.is_torchvision_available()
        logging.disable_progress_bar()
    finally:
        del sys.modules["torchvision"]
