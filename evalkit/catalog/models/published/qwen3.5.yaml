id: qwen3.5
title: Qwen3.5
options: {reasoning-parser: qwen3, tool-call-parser: qwen3_coder, enable-auto-tool-choice: true}
chat_template: trl:qwen3_5_think.jinja
stand_in:
  special_tokens: ["<|im_start|>"]
  added_tokens: [</think>, </tool_call>, </tool_response>, <think>, <tool_call>, <tool_response>]
  stop_tokens: ["<|im_end|>"]
markers: [</think>, </tool_call>, <tool_call>, </parameter>, </function>, <think>, "<|im_end|>"]
reasoning_end: </think>
call_start: <tool_call>
call_end: </tool_call>
