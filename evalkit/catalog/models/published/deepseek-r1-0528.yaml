id: deepseek-r1-0528
title: DeepSeek R1-0528
options: {reasoning-parser: deepseek_r1, tool-call-parser: deepseek_v3, enable-auto-tool-choice: true}
chat_template: vllm:tool_chat_template_deepseekr1.jinja
stand_in:
  special_tokens: [<｜begin▁of▁sentence｜>, <｜Assistant｜>, <｜User｜>]
  added_tokens:
    [</think>, <think>, <｜tool▁calls▁begin｜>, <｜tool▁calls▁end｜>, <｜tool▁call▁begin｜>, <｜tool▁call▁end｜>,
     <｜tool▁outputs▁begin｜>, <｜tool▁outputs▁end｜>, <｜tool▁output▁begin｜>, <｜tool▁output▁end｜>, <｜tool▁sep｜>]
  stop_tokens: [<｜end▁of▁sentence｜>]
  settings: {bos_token: <｜begin▁of▁sentence｜>}
markers:
  [<｜tool▁calls▁begin｜>, <｜tool▁calls▁end｜>, <｜tool▁call▁begin｜>, <｜tool▁call▁end｜>, <｜tool▁sep｜>, <｜end▁of▁sentence｜>,
   <think>, </think>]
reasoning_end: </think>
call_start: <｜tool▁calls▁begin｜>
call_end: <｜tool▁calls▁end｜>
