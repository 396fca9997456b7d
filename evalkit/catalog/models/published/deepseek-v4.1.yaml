id: deepseek-v4.1
title: DeepSeek V4.1 Flash
options:
  tokenizer-mode: deepseek_v41
  reasoning-parser: deepseek_v41
  tool-call-parser: deepseek_v41
  enable-auto-tool-choice: true
  default-chat-template-kwargs: {enable_thinking: true}
chat_template: trl:deepseekv4_1_flash.jinja
stand_in:
  special_tokens:
    [<｜begin▁of▁sentence｜>, <｜Assistant｜>, <｜System｜>, <｜User｜>, <｜action｜>, <｜authority｜>, <｜domain｜>,
     <｜latest_reminder｜>, <｜query｜>, <｜read_url｜>, <｜title｜>]
  # The Rust front end does not start without the last nine.
  added_tokens:
    [</think>, <think>, "｜DSML｜", <｜deepseek_image｜>,
     <｜ref｜>, <｜/ref｜>, <｜box｜>, <｜/box｜>, <｜point｜>, <｜/point｜>, <｜polygon｜>, <｜/polygon｜>]
  stop_tokens: [<｜end▁of▁sentence｜>]
  settings: {bos_token: <｜begin▁of▁sentence｜>}
markers: [</think>, "｜DSML｜", <think>, <｜end▁of▁sentence｜>]
reasoning_end: </think>
call_start: "｜DSML｜"
call_end: "｜DSML｜"
