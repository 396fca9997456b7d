id: olmo-3-think
title: Ai2 Olmo 3 Think
options: {reasoning-parser: olmo3, tool-call-parser: olmo3, enable-auto-tool-choice: true}
chat_template: trl:olmo3_think.jinja
stand_in:
  special_tokens: ["<|im_start|>"]
  # vLLM looks these pieces of </think> up in the vocabulary.
  added_tokens: [think]
  stop_tokens: ["<|endoftext|>", "<|im_end|>"]
markers: [</think>, <think>, "<|endoftext|>", "<|im_end|>"]
reasoning_end: </think>
