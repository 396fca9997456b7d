id: granite-20b-fc
title: IBM Granite 20B Function Calling
options: {tool-call-parser: granite-20b-fc, enable-auto-tool-choice: true}
chat_template: vllm:tool_chat_template_granite_20b_fc.jinja
stand_in:
  added_tokens: [<function_call>, "<|function_call_library|>"]
  stop_tokens: ["<|endoftext|>"]
markers: [<function_call>, "<|endoftext|>"]
call_start: <function_call>
