id: olmo-3-think
title: Ai2 Olmo 3 Think
options: {reasoning-parser: olmo3, tool-call-parser: olmo3, enable-auto-tool-choice: true}
chat_template: trl:olmo3_think.jinja
stand_in:
  special_tokens: ["<|im_start|>"]
  added_tokens: [<function_calls>, </function_calls>]
  stop_tokens: ["<|endoftext|>", "<|im_end|>"]
markers: [</think>, <think>, "<|endoftext|>", "<|im_end|>"]
reasoning_end: </think>
