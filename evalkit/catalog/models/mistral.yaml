id: mistral
title: Mistral 7B v0.3 and Nemo, with calls as a JSON list and no reasoning
options: {tool-call-parser: mistral, enable-auto-tool-choice: true}
stand_in:
  special_tokens:
    [<s>, "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]", "[TOOL_CALLS]", "[TOOL_RESULTS]",
     "[/TOOL_RESULTS]"]
  stop_tokens: [</s>]
  chat_template: mistral.jinja
markers: ["[INST]", "[/INST]", "[TOOL_CALLS]", "[TOOL_RESULTS]", "[/TOOL_RESULTS]"]
call_start: "[TOOL_CALLS]"
spelling: |-
  {{ content or "" }}{% if calls %}[TOOL_CALLS]{{ calls|json }}{% endif %}
