id: muse-spark
title: Muse Spark
options: {reasoning-parser: muse, tool-call-parser: muse, enable-auto-tool-choice: true}
chat_template: trl:muse_spark.jinja
stand_in:
  special_tokens: ["<|begin_of_text|>", "<|eom|>", "<|message|>", "<|start|>"]
  stop_tokens: ["<|eot|>"]
  settings: {bos_token: "<|begin_of_text|>"}
markers:
  ["<|eom|>", "<|message|>", "<|start|>", "<atem:function_calls>", "</atem:parameter>", "</atem:invoke>",
   "</atem:function_calls>", "<|eot|>"]
reasoning_end: "<|eom|><|start|>assistant to=user<|message|>"
call_end: "</atem:function_calls>"
