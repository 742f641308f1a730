"""OpenAI chat completions and Responses under /v1, from LiteLLM's proxy over a scripted model."""

import json
import os
import sys
import tempfile
from pathlib import Path

import script

os.environ.update(
    LITELLM_MODE="PRODUCTION",  # Read no .env file.
    LITELLM_LOCAL_ANTHROPIC_BETA_HEADERS="True",
    LITELLM_LOCAL_AUTOROUTER_PRESETS="True",
    LITELLM_LOCAL_BLOG_POSTS="True",
    LITELLM_LOCAL_MODEL_COST_MAP="True",
    LITELLM_LOCAL_POLICY_TEMPLATES="True",
)

import litellm
from litellm.types.utils import ModelResponse, ModelResponseStream

KEY = "sk-scripted-test-key"
FUNCTION = {"name": script.TOOL, "arguments": json.dumps(script.ARGS)}
CALL = {"id": "call_1", "type": "function", "function": FUNCTION}


def user_texts(messages):
    contents = [message["content"] for message in messages if message["role"] == "user"]
    return [c if isinstance(c, str) else "".join(part["text"] for part in c) for c in contents]


def chunk(finish_reason=None, **delta):
    choice = {"delta": delta, "finish_reason": finish_reason}
    return ModelResponseStream(id="chatcmpl-scripted", model="bot", choices=[choice])


class Scripted(litellm.CustomLLM):
    async def acompletion(self, messages, **kwargs):
        said = user_texts(messages)
        message = {"role": "assistant", "content": "".join(script.pieces(said))}
        if script.wants(said, "think"):
            message["reasoning_content"] = "".join(script.THOUGHT)
        if script.wants(said, "tool"):
            message["tool_calls"] = [CALL]
        return ModelResponse(choices=[{"message": message, "finish_reason": "stop"}])

    async def astreaming(self, messages, **kwargs):
        said = user_texts(messages)
        if script.wants(said, "think"):
            for piece in script.THOUGHT:
                yield chunk(reasoning_content=piece)
        if script.wants(said, "tool"):
            yield chunk(tool_calls=[{**CALL, "index": 0}])
        for piece in script.pieces(said):
            yield chunk(content=piece)
        yield chunk("stop")


handler = Scripted()

CONFIG = {
    "model_list": [{"model_name": "bot", "litellm_params": {"model": "scripted/bot"}}],
    "litellm_settings": {
        "telemetry": False,
        "custom_provider_map": [
            {"provider": "scripted", "custom_handler": "openai_server.handler"}
        ],
    },
    "router_settings": {"num_retries": 0, "disable_cooldowns": True},
    "general_settings": {"master_key": KEY},
}

if __name__ == "__main__":
    import uvicorn

    with tempfile.TemporaryDirectory() as folder:
        config = Path(folder, "config.yaml")
        config.write_text(json.dumps(CONFIG))
        os.environ["CONFIG_FILE_PATH"] = str(config)
        app = "litellm.proxy.proxy_server:app"
        uvicorn.run(app, host="127.0.0.1", port=int(sys.argv[1]), log_level="warning")
