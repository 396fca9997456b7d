id: deepseek-v4-flash
title: DeepSeek V4 Flash
options:
  tokenizer-mode: deepseek_v4
  reasoning-parser: deepseek_v4
  tool-call-parser: deepseek_v4
  enable-auto-tool-choice: true
  default-chat-template-kwargs: {enable_thinking: true}
chat_template: llama.cpp:deepseek-ai-DeepSeek-V4.jinja
stand_in:
  special_tokens: [<｜begin▁of▁sentence｜>, <｜Assistant｜>, <｜User｜>]
  # The Rust front end does not start without the last eight.
  added_tokens:
    [</think>, <think>, "｜DSML｜",
     <｜ref｜>, <｜/ref｜>, <｜box｜>, <｜/box｜>, <｜point｜>, <｜/point｜>, <｜polygon｜>, <｜/polygon｜>]
  stop_tokens: [<｜end▁of▁sentence｜>]
  settings: {bos_token: <｜begin▁of▁sentence｜>}
markers: [</think>, "｜DSML｜", <｜DSML｜tool_calls>, <think>, <｜end▁of▁sentence｜>]
reasoning_end: </think>
call_start: <｜DSML｜tool_calls>
call_end: "｜DSML｜"
