id: laguna-s-2.1
title: poolside Laguna S 2.1
options:
  reasoning-parser: poolside_v1
  tool-call-parser: poolside_v1
  enable-auto-tool-choice: true
  default-chat-template-kwargs: {enable_thinking: true}
chat_template: llama.cpp:poolside-Laguna-S-2.1.jinja
stand_in:
  special_tokens: [<assistant>]
  added_tokens:
    [</arg_key>, </arg_value>, </think>, </tool_call>, </tool_response>, <arg_key>, <arg_value>, <think>, <tool_call>,
     <tool_response>]
  stop_tokens: [</assistant>]
markers: [</arg_key>, </arg_value>, </think>, </tool_call>, <arg_key>, <arg_value>, <tool_call>, <think>, </assistant>]
reasoning_end: </think>
call_start: <tool_call>
call_end: </tool_call>
