id: gpt-oss
title: gpt-oss, in the Harmony format with its true vocabulary
options: {reasoning-parser: openai_gptoss, tool-call-parser: openai, enable-auto-tool-choice: true}
weights: openai/gpt-oss-20b
model_type: gpt_oss
stand_in:
  vocabulary: harmony
  stop_tokens: ["<|return|>", "<|call|>", "<|endoftext|>"]
  chat_template: gpt-oss.jinja
markers: ["<|start|>", "<|end|>", "<|channel|>", "<|message|>", "<|constrain|>", "<|return|>", "<|call|>"]
reasoning_end: "<|channel|>final<|message|>"
call_start: to=functions.
call_end: "<|call|>"
# A call ends the turn in Harmony, so only the last of several can end with <|call|>.
spelling: |-
  {%- if reasoning %}<|channel|>analysis<|message|>{{ reasoning }}<|end|><|start|>assistant{% endif %}
  {%- if not calls %}<|channel|>final{{ " <|constrain|>json" if constrained }}<|message|>{{ content or "" }}
  {%- elif content %}<|channel|>commentary<|message|>{{ content }}<|end|><|start|>assistant{% endif %}
  {%- for call in calls %}<|channel|>commentary to=functions.{{ call.name }} <|constrain|>json<|message|>
    {{- call.arguments|json }}{{ "<|call|>" if loop.last else "<|end|><|start|>assistant" }}
  {%- endfor %}
