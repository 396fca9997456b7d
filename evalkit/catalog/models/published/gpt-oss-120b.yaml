id: gpt-oss-120b
title: gpt-oss
options: {reasoning-parser: openai_gptoss, tool-call-parser: openai, enable-auto-tool-choice: true}
chat_template: trl:gptoss.jinja
model_type: gpt_oss
stand_in:
  vocabulary: harmony
  stop_tokens: ["<|return|>", "<|call|>", "<|endoftext|>"]
markers: ["<|channel|>", "<|end|>", "<|message|>", "<|start|>", "<|call|>", "<|return|>", "<|endoftext|>"]
reasoning_end: "<|end|><|start|>assistant<|channel|>final<|message|>"
