id: granite-4.0
title: IBM Granite 4.0
options: {tool-call-parser: granite4, enable-auto-tool-choice: true}
chat_template: llama.cpp:ibm-granite-granite-4.0.jinja
stand_in:
  special_tokens: ["<|end_of_role|>", "<|start_of_role|>"]
  added_tokens: [</tool_call>, </tool_response>, <tool_call>, <tool_response>]
  stop_tokens: ["<|end_of_text|>"]
markers: [</tool_call>, <tool_call>, "<|end_of_text|>"]
call_start: <tool_call>
call_end: </tool_call>
