id: qwen3-thinking-2507
title: Qwen3 Thinking 2507
options: {reasoning-parser: deepseek_r1, tool-call-parser: hermes, enable-auto-tool-choice: true}
chat_template: trl:qwen3_thinking_2507.jinja
stand_in:
  special_tokens: ["<|im_start|>"]
  added_tokens: [</think>, </tool_call>, </tool_response>, <think>, <tool_call>, <tool_response>]
  stop_tokens: ["<|im_end|>"]
markers: [</think>, </tool_call>, <tool_call>, <think>, "<|im_end|>"]
reasoning_end: </think>
call_start: <tool_call>
call_end: </tool_call>
