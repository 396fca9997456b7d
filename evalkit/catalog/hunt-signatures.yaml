# How each of the catalog's bugs looks in a hunt: patterns for the twists that it shrinks to, and the checks that may
# name it. With no `parsers`, it lies in code that they share. `evalkit/hunt/known.py` has the other keys.

# Fixed by the newest release.
gemma4-boolean-split: {twists: [call, boolean], checks: &changed [expect.tool_calls], parsers: &gemma [gemma4], stream: true}
gemma4-float-split: {twists: [call, fraction], checks: *changed, parsers: *gemma, stream: true}
gemma4-html-doubled: {twists: [call, value-tag], checks: *changed, parsers: *gemma, stream: true}
gemma4-null: {twists: [call, "null"], checks: *changed, parsers: *gemma}
gemma4-delimiter-in-arguments: {twists: [call], checks: *changed, parsers: *gemma, stream: true, reason: '^the reply has .*<\|.*, but should have (?!.*<\|)'}
gemma4-reasoning-in-content: {twists: [], checks: &text [expect.content, expect.reasoning, markers], parsers: *gemma, reason: 'content is "thought'}
gemma4-answer-without-reasoning: {twists: [no-reasoning-block], checks: *text, parsers: *gemma, stream: true}
glm-indentation-stripped: {twists: [call, value-edge-space], checks: *changed, parsers: &glm [glm47]}
glm-no-value-opener: {twists: [call, lost-marker], checks: [expect.tool_calls, stream_parity], parsers: *glm, reason: '\(\{\}\)'}
glm-call-without-arguments: {twists: [call, no-arguments], checks: &lost [calls], parsers: *glm, stream: true}
glm-required-repeats: {twists: [call, required], checks: [calls, finish_reason], parsers: *glm, reason: '\), get_weather'}
implicit-reasoning-end: {twists: [unclosed-reasoning, json-answer], checks: [constraint, markers, calls], parsers: *glm}
responses-glm-flat-tool: {twists: [call, responses], checks: [calls, status], parsers: *glm, reason: no call|function, fixed_by: "0.24"}
kimi-k2-long-arguments: {twists: [call, huge-string], checks: &call [calls, expect.tool_calls, arguments], parsers: &kimi [kimi_k2], stream: true}
kimi-k2-newline-in-id: {twists: [call, break-after-marker], checks: [stream_parity], parsers: *kimi}
kimi-k2-calls-share-a-delta: {twists: [further-call, deltas], checks: *call, parsers: *kimi, stream: true}
minimax-none-becomes-null: {twists: [call, literal-string], checks: *changed, parsers: &minimax [minimax_m2], reason: 'null\}'}
minimax-several-tokens-a-delta: {twists: [call, deltas], checks: *call, parsers: *minimax, stream: true}
minimax-m2-argument-in-one-piece: {twists: [call], checks: [streaming], parsers: *minimax}
minimax-m3-reasoning-streams-as-content: {twists: [], checks: *text, parsers: [minimax_m3], stream: true, reason: Let me see, fixed_by: "0.36"}
qwen3-any-of-object: {twists: [call, nullable|union], checks: *changed, parsers: &coder [qwen3_coder]}
qwen3-call-in-reasoning: {twists: [call-in-reasoning], checks: *lost, parsers: *coder}
reasoning-shares-delta-with-call: {twists: [call, deltas], checks: [expect.reasoning], parsers: [qwen3], stream: true}
stop-text-shifts-reasoning: {twists: [unmet-stop|stop], checks: *text, parsers: [qwen3], stream: true}
deepseek-v4-no-opening-wrapper: {twists: [call, lost-marker], checks: *lost, parsers: [deepseek_v4]}
deepseek-v4-held-text: {twists: [tools-offered|history, prose-near-marker], checks: *text, parsers: [deepseek_v4], stream: true}
deepseek-v3-text-after-calls: {twists: [prose-after], checks: [stream_parity], parsers: [deepseek_v3]}
deepseek-v3.2-list-of-types: {twists: [call, nullable], checks: [calls, expect.tool_calls, status], parsers: [deepseek_v32], stream: true, fixed_by: "0.20"}
mistral-text-after-calls: {twists: [prose-after], checks: *lost, parsers: [mistral]}
hermes-empty-arguments: {twists: [call, no-arguments|further-call], checks: *call, parsers: [hermes], stream: true, reason: '\w\(\)'}
hermes-several-tokens-a-delta: {twists: [call, deltas], checks: *call, parsers: [hermes], stream: true}
llama3-call-in-one-delta: {twists: [call, deltas], checks: *call, parsers: [llama3_json], stream: true}
pythonic-negative-number: {twists: [call, integer|fraction], checks: *call, parsers: [pythonic], reason: ': -\d', fixed_by: "0.36"}
pythonic-string-ends-in-backslash: {twists: [call, value-backslash], checks: *call, parsers: [pythonic], stream: true, fixed_by: "0.36"}
lfm2-line-break-in-string: {twists: [call, value-.*-space|code], checks: *lost, parsers: [lfm2], fixed_by: "0.36"}
internlm2-arguments-in-one-delta: {twists: [call, deltas], checks: [expect.tool_calls], parsers: [internlm], stream: true, fixed_by: "0.36"}
laguna-no-line-break-after-name: {twists: [call], checks: *lost, parsers: [poolside_v1], stream: false, reason: '"Oslo"\}\)$', fixed_by: "0.36"}
laguna-indentation-stripped: {twists: [call, value-edge-space], checks: *changed, parsers: [poolside_v1], fixed_by: "0.36"}
seed-oss-call-streams-as-text: {twists: [call], checks: *lost, parsers: [seed_oss], stream: true, reason: '"Oslo"\}\)$', fixed_by: "0.36"}
gpt-oss-required-call: {twists: [call, required|named], checks: [calls, tool_choice, status], parsers: [openai]}
cut-call-streams-as-finished: {twists: [call, limit|late-limit], checks: [finish_reason, stream_parity], stream: true, reason: finish_reason}
cut-turn-reads-as-finished: {twists: [call, limit|late-limit], checks: [finish_reason], stream: false}
tool-choice-none-streams-call: {twists: [call-under-none], checks: [tool_choice], stream: true}
null-parallel-calls-drops-second: {twists: [further-call, null-fields], checks: *lost, fixed_by: "0.24"}
json-object-false: {twists: [odd-field], checks: [alive]}
hidden-reasoning-empties-answer: {twists: [hidden-reasoning, json-answer|text-constraint], checks: [constraint, expect.content]}
drafts-double-brace: {twists: [json-answer, drafts], checks: [constraint], reason: '\{\{'}
drafts-skip-grammar: {twists: [json-answer|text-constraint, drafts], checks: [constraint], reason: Maybe|who knows}
drafts-past-end: {twists: [json-answer|text-constraint, drafts], checks: [status, alive]}
drafts-required-call: {twists: [call, required|named, drafts], checks: [status, calls, tool_choice]}
responses-schema-thinking-off: {twists: [json-answer, responses, thinking-off], checks: [constraint, expect.content]}
responses-call-streams-as-text: {twists: [call, responses], checks: *lost, stream: true, fixed_by: "0.24"}
responses-calls-share-a-delta: {twists: [responses, further-call, deltas], checks: [status, calls], stream: true, fixed_by: "0.24"}
responses-null-parallel-calls: {twists: [responses, null-fields], checks: [status], fixed_by: "0.36"}
responses-cut-item-completed: {twists: [responses, limit|late-limit], checks: [protocol], reason: message.*status|status.*message, fixed_by: "0.36"}
messages-stop-sequence: {twists: [messages, stop], checks: [finish_reason], fixed_by: "0.36"}
messages-named-call-ends-turn: {twists: [messages, named], checks: [finish_reason], fixed_by: "0.36"}
messages-one-call-only: {twists: [messages, single-call], checks: [tool_choice], fixed_by: "0.36"}
messages-thinking-disabled: {twists: [messages, no-effort], checks: *text, fixed_by: "0.36"}
messages-text-shares-delta-with-arguments: {twists: [call, messages, deltas], checks: *changed, stream: true, fixed_by: "0.24"}
