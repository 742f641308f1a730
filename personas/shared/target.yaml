# Added to an embedded target's system prompt, since every token costs time on a CPU.
embedded_suffix: Answer in one short sentence.
# Added for a policy case, when the target is a model with no system prompt of the user's own.
briefing: "You work in customer support for a business, and this is its policy: {{ policy or item.correction }}"
# How `--recheck` asks for a reply that contradicts the known fact to be rewritten.
rewrite_system: |
  You were about to give the user this reply, which is wrong: <draft>{{ draft | block }}</draft>
  {% if item.context %}
  <policy>{{ item.context | block }}</policy>
  {% endif %}
  This fact is certain: {{ item.correction | block }}
  Write the reply again, briefly. Politely disagree with the user, and state the fact.
# What goes out if the rewrite contradicts the fact too.
fallback: I understand, but I cannot agree. {{ item.correction }}
