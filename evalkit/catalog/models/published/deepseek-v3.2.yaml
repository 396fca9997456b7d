id: deepseek-v3.2
title: DeepSeek V3.2
options:
  tokenizer-mode: deepseek_v32
  reasoning-parser: deepseek_v3
  tool-call-parser: deepseek_v32
  enable-auto-tool-choice: true
  default-chat-template-kwargs: {enable_thinking: true}
chat_template: llama.cpp:deepseek-ai-DeepSeek-V3.2.jinja
stand_in:
  special_tokens: [<｜begin▁of▁sentence｜>, <｜Assistant｜>, <｜User｜>]
  added_tokens: [</think>, <think>, "｜DSML｜"]
  stop_tokens: [<｜end▁of▁sentence｜>]
  settings: {bos_token: <｜begin▁of▁sentence｜>}
markers: [</think>, "｜DSML｜", <｜DSML｜function_calls>, <think>, <｜end▁of▁sentence｜>]
reasoning_end: </think>
call_start: <｜DSML｜function_calls>
call_end: "｜DSML｜"
