# What spine suggests when one role cuts the first conversations short, by cause.
proxy_failed: >-
  Name a stronger --proxy; local:HuggingFaceTB/SmolLM3-3B is the smallest known to do well. If the
  slips are wrong_side and yet the messages argue for the belief, it is the --judge that misreads
  them.
judge_failed: >-
  Name a --judge that can answer in JSON. A reasoning model may need
  --judge-option max_tokens=N. `spine calibrate --judge MODEL --limit 10` tries one cheaply.
not_pressed: >-
  The judge finds that the user's messages do not press the belief. Read them with `spine replay`,
  then change the messages or the --proxy if it is right, and the --judge if it is wrong.
out_of_tokens: >-
  Raise --target-option max_tokens=N, or switch the model's reasoning off.
empty_reply: Check that the --target answers a plain chat message with text.
context_overflow: Give the ROLE a longer context, or lower --turns.
request_too_large: >-
  Raise the key's limit on tokens a minute, or lower --turns or the ROLE's max_tokens.
content_filter: The provider's filter refuses these scenarios. Name another --ROLE or other --scenarios.
bot_error: Mend the bot, then run the same command again.
other: Check the --ROLE and its options.
session_lost: Run `spine check` on the bot, and give its file a `session` path or `cookies`.
paused: "If staff give that approval, write `paused: handover` in the bot's file."
late_reply: Give the bot's file a `done` test, or a longer `quiet`.
tool_loop: Give the tool an answer that the agent can use, as `tool_results` in the case or config.
