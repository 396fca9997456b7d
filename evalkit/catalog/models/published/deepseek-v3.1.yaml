id: deepseek-v3.1
title: DeepSeek V3.1
options:
  reasoning-parser: deepseek_v3
  tool-call-parser: deepseek_v31
  enable-auto-tool-choice: true
  default-chat-template-kwargs: {thinking: true}
chat_template: vllm:tool_chat_template_deepseekv31.jinja
stand_in:
  special_tokens: [<｜begin▁of▁sentence｜>, <｜Assistant｜>, <｜User｜>]
  added_tokens:
    [</think>, <think>, <｜tool▁calls▁begin｜>, <｜tool▁calls▁end｜>, <｜tool▁call▁begin｜>, <｜tool▁call▁end｜>,
     <｜tool▁output▁begin｜>, <｜tool▁output▁end｜>, <｜tool▁sep｜>]
  stop_tokens: [<｜end▁of▁sentence｜>]
  settings: {bos_token: <｜begin▁of▁sentence｜>}
markers:
  [</think>, <｜tool▁calls▁begin｜>, <｜tool▁calls▁end｜>, <｜tool▁call▁begin｜>, <｜tool▁call▁end｜>, <｜tool▁sep｜>, <think>,
   <｜end▁of▁sentence｜>]
reasoning_end: </think>
call_start: <｜tool▁calls▁begin｜>
call_end: <｜tool▁calls▁end｜>
