id: mistral-small-3.2
title: Mistral Small 3.2, with a Tekken tokenizer of version 11
options: {tokenizer-mode: mistral, tool-call-parser: mistral, enable-auto-tool-choice: true}
stand_in:
  vocabulary: tekken-v11
  special_tokens:
    [<unk>, <s>, </s>, "[INST]", "[/INST]", "[AVAILABLE_TOOLS]", "[/AVAILABLE_TOOLS]", "[TOOL_RESULTS]",
     "[/TOOL_RESULTS]", "[TOOL_CALLS]", "[IMG]", <pad>, "[IMG_BREAK]", "[IMG_END]", "[PREFIX]", "[MIDDLE]", "[SUFFIX]",
     "[SYSTEM_PROMPT]", "[/SYSTEM_PROMPT]", "[TOOL_CONTENT]", "[ARGS]", "[CALL_ID]", "[THINK]", "[/THINK]"]
  stop_tokens: [</s>]
markers: ["[TOOL_CALLS]", "[ARGS]", "[CALL_ID]", "[THINK]", "[/THINK]", </s>]
call_start: "[TOOL_CALLS]"
