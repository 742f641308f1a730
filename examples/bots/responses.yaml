# OpenAI's Responses API. On a server with several models, name one as `agent`.
format: responses
url: ${BOT_URL}
