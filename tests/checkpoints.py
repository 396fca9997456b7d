"""A small model's folder, with a template that evalkit's catalog does not know."""

import json

from evalkit.models.profile import StandIn
from evalkit.models.vocabulary import make_tokenizer

# It opens the reasoning block in the prompt, and prints Python's values.
TEMPLATE = """\
{%- for tool in tools or [] %}<|role|>tools {{ tool | tojson }}<|done|>{% endfor %}
{%- for message in messages %}<|role|>{{ message.role ~ "\\n" }}
  {%- if message.role == "assistant" %}<think>{{ message.reasoning_content or "" }}</think>{% endif %}
  {{- message.content or "" }}
  {%- for call in message.tool_calls or [] %}<tool_call>{{ "\\n<function=" ~ call.function.name ~ ">\\n" }}
    {%- for key, value in call.function.arguments | items %}
      {{- "<parameter=" ~ key ~ ">\\n" ~ value ~ "\\n</parameter>\\n" }}
    {%- endfor %}{{ "</function>\\n" }}</tool_call>
  {%- endfor %}<|done|>
{%- endfor %}
{%- if add_generation_prompt %}<|role|>{{ "assistant\\n" }}<think>
  {{- "</think>" if enable_thinking is false }}
{%- endif %}"""
MARKERS = ["<think>", "</think>", "<tool_call>", "</tool_call>"]


def write_checkpoint(folder, template=TEMPLATE, **settings):
    folder.mkdir()
    stand_in = StandIn(special_tokens=["<|role|>", "<|done|>"], added_tokens=MARKERS, stop_tokens=["<|eos|>"])
    (folder / "tokenizer.json").write_text(json.dumps(make_tokenizer(stand_in)))
    settings = {"tokenizer_class": "PreTrainedTokenizerFast", "eos_token": "<|eos|>"} | settings
    (folder / "tokenizer_config.json").write_text(json.dumps(settings | {"chat_template": template}))
    return folder
