id: functiongemma
title: FunctionGemma
options: {tool-call-parser: functiongemma, enable-auto-tool-choice: true}
chat_template: vllm:tool_chat_template_functiongemma.jinja
stand_in:
  special_tokens: [<bos>, <start_of_turn>]
  added_tokens: [<end_function_call>, <escape>, <start_function_call>]
  stop_tokens: [<end_of_turn>]
  settings: {bos_token: <bos>}
markers: [<end_function_call>, <escape>, <start_function_call>, <end_of_turn>]
call_start: <start_function_call>
call_end: <end_function_call>
