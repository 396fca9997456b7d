id: olmo-3
title: Ai2 Olmo 3 Instruct
options: {tool-call-parser: olmo3, enable-auto-tool-choice: true}
chat_template: trl:olmo3_instruct.jinja
stand_in:
  special_tokens: ["<|im_start|>"]
  added_tokens: [</function_calls>, <function_calls>]
  stop_tokens: ["<|endoftext|>", "<|im_end|>"]
markers: [</function_calls>, <function_calls>, "<|endoftext|>", "<|im_end|>"]
call_start: <function_calls>
call_end: </function_calls>
