id: inkling
title: Thinking Machines Inkling
options: {reasoning-parser: inkling, tool-call-parser: inkling, enable-auto-tool-choice: true}
chat_template: trl:inkling.jinja
stand_in:
  special_tokens:
    ["<|content_invoke_tool_json|>", "<|content_text|>", "<|content_thinking|>", "<|content_xml|>", "<|end_message|>",
     "<|message_model|>", "<|message_system|>", "<|message_tool|>", "<|message_user|>",
     # vLLM's own renderer, which its recipes choose, does not start without these.
     "<|audio_end|>", "<|content_audio_input|>", "<|content_image|>", "<|content_invoke_tool_text|>",
     "<|content_tool_error|>", "<|endoftext|>"]
  stop_tokens: ["<|content_model_end_sampling|>"]
markers:
  ["<|content_invoke_tool_json|>", "<|content_text|>", "<|content_thinking|>", "<|end_message|>", "<|message_model|>",
   "<|content_model_end_sampling|>"]
reasoning_end: "<|end_message|><|message_model|><|content_text|>"
call_end: "<|content_invoke_tool_json|>"
