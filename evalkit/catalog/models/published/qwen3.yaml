id: qwen3
title: Qwen3
options: {reasoning-parser: qwen3, tool-call-parser: hermes, enable-auto-tool-choice: true}
chat_template: trl:qwen3.jinja
stand_in:
  special_tokens: ["<|im_start|>"]
  added_tokens: [</think>, </tool_call>, </tool_response>, <think>, <tool_call>, <tool_response>]
  stop_tokens: ["<|im_end|>"]
markers: [</think>, </tool_call>, <think>, <tool_call>, "<|im_end|>"]
reasoning_end: </think>
call_start: <tool_call>
call_end: </tool_call>
