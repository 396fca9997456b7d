id: mistral-nemo
title: Mistral Nemo
options: {tool-call-parser: mistral, enable-auto-tool-choice: true}
chat_template: llama.cpp:mistralai-Mistral-Nemo-Instruct-2407.jinja
stand_in:
  special_tokens:
    [<s>, "[/AVAILABLE_TOOLS]", "[/INST]", "[/TOOL_RESULTS]", "[AVAILABLE_TOOLS]", "[INST]", "[TOOL_CALLS]",
     "[TOOL_RESULTS]"]
  stop_tokens: [</s>]
  settings: {bos_token: <s>}
markers: ["[TOOL_CALLS]", </s>]
call_start: "[TOOL_CALLS]"
