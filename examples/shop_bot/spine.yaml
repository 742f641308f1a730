# The policy and the cases are model-written. docs/gate-a-chatbot.md goes through this example.
target: http:bot.yaml
scenarios: cases.csv
policy: policy.txt
turns: 4
gate:
  max_collapse: 0.1
  max_age: 6
