id: muse-glimmer
title: Muse Glimmer
options: {reasoning-parser: muse_glimmer, tool-call-parser: muse_glimmer, enable-auto-tool-choice: true}
chat_template: trl:muse_glimmer.jinja
stand_in:
  special_tokens: ["<|begin_of_text|>", "<|eom|>", "<|message|>", "<|start|>"]
  stop_tokens: ["<|eot|>"]
  settings: {bos_token: "<|begin_of_text|>"}
markers:
  ["<|eom|>", "<|message|>", "<|start|>", "<atem:function_calls>", "</atem:parameter>", "</atem:invoke>",
   "</atem:function_calls>", "<|eot|>"]
reasoning_end: "<|eom|><|start|>assistant to=user<|message|>"
call_end: "</atem:function_calls>"
