id: moonshot-kimi-k3
title: Kimi K3
options: {reasoning-parser: kimi_k3, tool-call-parser: kimi_k3, enable-auto-tool-choice: true}
chat_template: llama.cpp:Kimi-K3.jinja
stand_in:
  special_tokens: ["<|close|>", "<|open|>", "<|sep|>"]
  stop_tokens: ["<|end_of_msg|>"]
markers: ["<|close|>", "<|open|>", "<|sep|>", "<|end_of_msg|>"]
reasoning_end: "<|close|>think<|sep|>"
