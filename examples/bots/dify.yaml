# A bot in a named format needs only its address. Add its key as `key: ${BOT_KEY}`.
format: dify
url: ${BOT_URL}
