id: glm-4.7
title: GLM 4.7
options: {reasoning-parser: glm45, tool-call-parser: glm47, enable-auto-tool-choice: true}
chat_template: trl:glm4_7.jinja
stand_in:
  # The Rust front end's renderer for GLM 5.3 does not start without those for media.
  special_tokens:
    ["<|assistant|>", "<|system|>", "[gMASK]", <sop>, "<|begin_of_image|>", "<|image|>", "<|end_of_image|>",
     "<|begin_of_video|>", "<|video|>", "<|end_of_video|>", "<|begin_of_audio|>", "<|end_of_audio|>"]
  added_tokens:
    [</arg_key>, </arg_value>, </think>, </tool_call>, </tool_response>, <arg_key>, <arg_value>, <think>, <tool_call>,
     <tool_response>]
  stop_tokens: ["<|endoftext|>", "<|user|>", "<|observation|>"]
markers:
  [</arg_key>, </arg_value>, </think>, </tool_call>, <arg_key>, <arg_value>, <tool_call>, <think>, "<|endoftext|>",
   "<|user|>", "<|observation|>"]
reasoning_end: </think>
call_start: <tool_call>
call_end: </tool_call>
