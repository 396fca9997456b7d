id: kimi-k3
title: Kimi K3, with every part of a turn in a tagged channel
options: {reasoning-parser: kimi_k3, tool-call-parser: kimi_k3, enable-auto-tool-choice: true}
stand_in:
  special_tokens: &markers ["<|open|>", "<|close|>", "<|sep|>"]
  stop_tokens: ["<|end_of_msg|>"]
  chat_template: kimi-k3.jinja
markers: *markers
reasoning_end: "<|close|>think<|sep|>"
call_start: "<|open|>call"
call_end: "<|close|>call<|sep|>"
spelling: |-
  {%- macro kind(value) %}
    {{- "string" if value is string else "boolean" if value is boolean else "number" if value is number
        else "null" if value is none else "object" if value is mapping else "array" }}
  {%- endmacro %}
  {%- macro quoted(name) %}"{{ name|replace("&", "&amp;")|replace('"', "&quot;") }}"{% endmacro %}
  {%- set bare = constrained and not calls %}
  {%- if thinking %}{{ reasoning or "" }}<|close|>think<|sep|>{{ "<|open|>response<|sep|>" if not bare }}{% endif %}
  {{- content or "" }}{{ "<|close|>response<|sep|>" if not bare }}
  {%- for call in calls %}{{ "<|open|>tools<|sep|>" if loop.first -}}
    <|open|>call tool={{ quoted(call.name) }} index="{{ loop.index }}"<|sep|>
    {%- for key, value in call.arguments|items %}<|open|>argument key={{ quoted(key) }} type="{{ kind(value) }}"<|sep|>
      {{- value if value is string else value|json }}<|close|>argument<|sep|>
    {%- endfor %}<|close|>call<|sep|>{{ "<|close|>tools<|sep|>" if loop.last }}
  {%- endfor %}{{ "<|close|>message<|sep|>" if not bare }}
