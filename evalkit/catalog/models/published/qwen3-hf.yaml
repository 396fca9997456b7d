title: Qwen3, read by a response template in its tokenizer's configuration
extends: qwen3
options: {reasoning-parser: hf, tool-call-parser: hf}
stand_in:
  settings:
    response_template:
      defaults: {role: assistant}
      start_anchor: "<|im_start|>assistant\n"
      fields:
        reasoning_content: {open: <think>, close: </think>, content: text}
        content: {close: "<|im_end|>", content: text}
        tool_calls:
          open: <tool_call>
          close: </tool_call>
          repeats: true
          content: json
          transform: {type: function, function: "{content}"}
