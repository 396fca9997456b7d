id: granite-4.0-350m
title: Granite 4.0 350M, real weights that are trained for tools and run on a CPU
# Its own chat template spells its turns. `granite4` reads them too, but older releases lack that parser.
options: {tool-call-parser: hermes, enable-auto-tool-choice: true}
weights: ibm-granite/granite-4.0-350m
tokenizer: ibm-granite/granite-4.0-350m
markers: [<tool_call>, </tool_call>, "<|start_of_role|>", "<|end_of_role|>", "<|end_of_text|>"]
call_start: <tool_call>
call_end: </tool_call>
