id: ling-3.0
title: inclusionAI Ling 3.0 Flash
options: {reasoning-parser: ling3, tool-call-parser: ling3, enable-auto-tool-choice: true}
chat_template: llama.cpp:inclusionai-ling-3.0-flash.jinja
stand_in:
  special_tokens: [<role>, </role>]
  added_tokens:
    [<think>, </think>, <tool_call>, </tool_call>, <tool_response>, </tool_response>, <arg_key>, </arg_key>,
     <arg_value>, </arg_value>]
  stop_tokens: ["<|role_end|>"]
markers:
  [</think>, <tool_call>, </tool_call>, <arg_key>, </arg_key>, <arg_value>, </arg_value>, <think>, "<|role_end|>"]
reasoning_end: </think>
call_start: <tool_call>
call_end: </tool_call>
