"""The wire formats that a bot's file can name. requests.yaml has what each one sends."""

from spine.bots.http.formats.a2a import A2A
from spine.bots.http.formats.agents import Adk, LangGraph
from spine.bots.http.formats.base import Format
from spine.bots.http.formats.openai import ChatCompletions, Responses
from spine.bots.http.formats.platforms import Dify, Flowise, N8n, Rasa
from spine.bots.http.formats.ui_streams import AgUi, AiSdk

FORMATS: dict[str, type[Format]] = {
    "openai": ChatCompletions,
    "responses": Responses,
    "a2a": A2A,
    "ag-ui": AgUi,
    "ai-sdk": AiSdk,
    "adk": Adk,
    "langgraph": LangGraph,
    "dify": Dify,
    "rasa": Rasa,
    "flowise": Flowise,
    "n8n": N8n,
}
