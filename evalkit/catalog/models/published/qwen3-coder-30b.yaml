id: qwen3-coder-30b
title: Qwen3-Coder
options: {tool-call-parser: qwen3_coder, enable-auto-tool-choice: true}
chat_template: trl:qwen3_coder.jinja
stand_in:
  special_tokens: ["<|im_start|>"]
  added_tokens: [</tool_call>, </tool_response>, <tool_call>, <tool_response>]
  stop_tokens: ["<|im_end|>"]
markers: [</tool_call>, <tool_call>, </parameter>, </function>, "<|im_end|>"]
call_start: <tool_call>
call_end: </tool_call>
