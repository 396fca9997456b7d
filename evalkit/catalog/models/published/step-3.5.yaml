id: step-3.5
title: StepFun Step 3.5 Flash
options: {reasoning-parser: step3p5, tool-call-parser: step3p5, enable-auto-tool-choice: true}
chat_template: llama.cpp:StepFun3.5-Flash.jinja
stand_in:
  special_tokens: [<｜begin▁of▁sentence｜>, "<|im_start|>"]
  added_tokens: [<think>, </think>, <tool_call>, </tool_call>, <tool_response>, </tool_response>]
  stop_tokens: ["<|im_end|>"]
  settings: {bos_token: <｜begin▁of▁sentence｜>}
markers: [</think>, <tool_call>, </tool_call>, </parameter>, </function>, <think>, "<|im_end|>"]
reasoning_end: </think>
call_start: <tool_call>
call_end: </tool_call>
