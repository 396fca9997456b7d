id: smollm2
title: SmolLM2-135M-Instruct, real weights that run on a CPU
options: {tool-call-parser: hermes, enable-auto-tool-choice: true}
weights: HuggingFaceTB/SmolLM2-135M-Instruct
tokenizer: HuggingFaceTB/SmolLM2-135M-Instruct
# The model's own template ignores tools. This one shows them, and without tools gives the same prompt.
chat_template: smollm2.jinja
markers: ["<|im_start|>", "<|im_end|>", <tool_call>, </tool_call>]
call_start: <tool_call>
call_end: </tool_call>
spelling: |-
  {{ content or "" }}
  {%- for call in calls %}{{ "\n" if content or not loop.first }}<tool_call>
  {{ {"name": call.name, "arguments": call.arguments}|json }}
  </tool_call>
  {%- endfor %}
