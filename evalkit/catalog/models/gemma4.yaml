id: gemma4
title: Gemma 4, with calls in a notation of its own
options:
  reasoning-parser: gemma4
  tool-call-parser: gemma4
  enable-auto-tool-choice: true
  default-chat-template-kwargs: {enable_thinking: true}
stand_in:
  special_tokens:
    [<bos>, "<|turn>", "<|think|>", "<|tool>", "<tool|>", "<tool_response|>", "<|channel>", "<channel|>",
     "<|tool_call>", "<tool_call|>", '<|"|>']
  stop_tokens: ["<turn|>", <eos>, "<|tool_response>"]
  chat_template: gemma4.jinja
markers: ["<|channel>", "<channel|>", "<|tool_call>", "<tool_call|>", '<|"|>', "<|tool_response>", "<turn|>"]
reasoning_end: "<channel|>"
call_start: "<|tool_call>"
call_end: "<tool_call|>"
# The model opens the reasoning block itself, and ends a turn of calls by opening their response.
spelling: |-
  {%- macro spell(value) %}
    {%- if value is string %}<|"|>{{ value }}<|"|>
    {%- elif value is mapping %}{{ "{" }}
      {%- for key, item in value|items %}{{ "," if not loop.first }}{{ key }}:{{ spell(item) }}{% endfor %}{{ "}" }}
    {%- elif value is sequence %}[{% for item in value %}{{ "," if not loop.first }}{{ spell(item) }}{% endfor %}]
    {%- else %}{{ value|json }}{% endif %}
  {%- endmacro %}
  {%- if thinking %}<|channel>thought{{ "\n" }}{{ reasoning or "" }}<channel|>{% endif %}{{ content or "" }}
  {%- for call in calls %}<|tool_call>call:{{ call.name }}{{ spell(call.arguments) }}<tool_call|>
    {{- "<|tool_response>" if loop.last }}
  {%- endfor %}
