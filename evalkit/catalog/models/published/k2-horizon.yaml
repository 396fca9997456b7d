id: k2-horizon
title: IFM K2 Horizon
options:
  reasoning-parser: k2_horizon
  tool-call-parser: k2_horizon
  enable-auto-tool-choice: true
  chat-template-content-format: string  # see the case k2-horizon-question-lost
chat_template: llama.cpp:IFM-K2-Horizon.jinja
stand_in:
  special_tokens: ["<|ifm|begin_of_text|>", "<|ifm|im_start|>"]
  added_tokens:
    ["</ifm|arg_key>", "</ifm|arg_value>", "</ifm|tool_call>", "</ifm|tool_calls>", "<ifm|arg_key>", "<ifm|arg_value>",
     "<ifm|think>", "<ifm|tool_call>", "<ifm|tool_calls>", "</ifm|think>"]
  stop_tokens: ["<|ifm|im_end|>"]
  settings: {bos_token: "<|ifm|begin_of_text|>"}
markers:
  ["</ifm|arg_key>", "</ifm|arg_value>", "</ifm|tool_call>", "</ifm|tool_calls>", "<ifm|arg_key>", "<ifm|arg_value>",
   "<ifm|tool_call>", "<ifm|tool_calls>", "</ifm|think>", "<ifm|think>", "<|ifm|im_end|>"]
reasoning_end: "</ifm|think>"
call_start: "<ifm|tool_calls>"
call_end: "</ifm|tool_calls>"
