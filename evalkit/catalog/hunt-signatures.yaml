# How each of the catalog's bugs looks in a hunt: patterns for the twists that it shrinks to, and the checks that may
# name it. With no `parsers`, it lies in code that they share. `evalkit/jobs/hunt/known.py` has the other keys.

# Fixed by the newest release.
gemma4-boolean-split: {twists: [call, boolean], checks: &changed [expect.tool_calls/arguments], parsers: &gemma [gemma4], stream: true}
gemma4-float-split: {twists: [call, fraction], checks: *changed, parsers: *gemma, stream: true}
gemma4-html-doubled: {twists: [call, value-tag], checks: *changed, parsers: *gemma, stream: true}
gemma4-null: {twists: [call, "null"], checks: *changed, parsers: *gemma}
gemma4-delimiter-in-arguments: {twists: [call], checks: *changed, parsers: *gemma, stream: true, got: '<\|', wanted: '^(?!.*<\|)'}
gemma4-reasoning-in-content: {twists: [], checks: &text [expect.content, expect.reasoning, markers], parsers: *gemma, place: content, got: ^thought}
gemma4-answer-without-reasoning: {twists: [no-reasoning-block], checks: *text, parsers: *gemma, stream: true}
glm-indentation-stripped: {twists: [call, value-edge-space], checks: *changed, parsers: &glm [glm47]}
glm-no-value-opener: {twists: [call, lost-marker], checks: [expect.tool_calls/arguments, stream_parity], parsers: *glm, got: '\(\{\}\)'}
glm-call-without-arguments: {twists: [call, no-arguments], checks: &lost [expect.tool_calls/calls], parsers: *glm, stream: true}
glm-required-repeats: {twists: [call, required], checks: [expect.tool_calls/calls, finish_reason], parsers: *glm, got: '\), get_weather'}
implicit-reasoning-end: {twists: [unclosed-reasoning, json-answer], checks: [constraint, markers, expect.tool_calls/calls], parsers: *glm}
responses-glm-flat-tool: {twists: [call, responses], checks: [expect.tool_calls/calls, status], parsers: *glm, kind: lost|wrong|refused|error_event}
kimi-k2-long-arguments: {twists: [call, huge-string], checks: [expect.tool_calls, expect.content], parsers: &kimi [kimi_k2], stream: true}
kimi-k2-newline-in-id: {twists: [call, break-after-marker], checks: [stream_parity], parsers: *kimi}
kimi-k2-calls-share-a-delta: {twists: [further-call, deltas], checks: &call [expect.tool_calls, arguments], parsers: *kimi, stream: true}
minimax-none-becomes-null: {twists: [call, literal-string], checks: *changed, parsers: &minimax [minimax_m2], got: 'null\}'}
minimax-several-tokens-a-delta: {twists: [call, deltas], checks: *call, parsers: *minimax, stream: true}
minimax-m2-argument-in-one-piece: {twists: [call], checks: [streaming], parsers: *minimax}
minimax-m3-reasoning-streams-as-content: {twists: [], checks: *text, parsers: [minimax_m3], stream: true, place: content, got: Let me see}
qwen3-any-of-object: {twists: [call, nullable|union], checks: *changed, parsers: &coder [qwen3_coder]}
qwen3-call-in-reasoning: {twists: [call-in-reasoning], checks: *lost, parsers: *coder}
reasoning-shares-delta-with-call: {twists: [call, deltas], checks: [expect.reasoning], parsers: [qwen3], stream: true}
stop-text-shifts-reasoning: {twists: [unmet-stop|stop], checks: *text, parsers: [qwen3], stream: true}
deepseek-v4-no-opening-wrapper: {twists: [call, lost-marker], checks: *lost, parsers: [deepseek_v4]}
deepseek-v4-held-text: {twists: [tools-offered|history, prose-near-marker], checks: *text, parsers: [deepseek_v4], stream: true}
deepseek-v3-text-after-calls: {twists: [prose-after], checks: [stream_parity], parsers: [deepseek_v3]}
deepseek-v3.2-list-of-types: {twists: [call, nullable], checks: [expect.tool_calls, status], parsers: [deepseek_v32], stream: true}
mistral-text-after-calls: {twists: [prose-after], checks: [expect.tool_calls/calls, status], parsers: [mistral]}
hermes-empty-arguments: {twists: [call, no-arguments|further-call], checks: *call, parsers: [hermes], stream: true, got: '\w\(\)'}
hermes-several-tokens-a-delta: {twists: [call, deltas], checks: *call, parsers: [hermes], stream: true}
llama3-call-in-one-delta: {twists: [call, deltas], checks: *call, parsers: [llama3_json], stream: true}
pythonic-negative-number: {twists: [call, integer|fraction], checks: *call, parsers: [pythonic], wanted: ': -\d'}
pythonic-string-ends-in-backslash: {twists: [call, value-backslash], checks: *call, parsers: [pythonic], stream: true}
lfm2-line-break-in-string: {twists: [call, value-.*-space|code], checks: *lost, parsers: [lfm2]}
internlm2-arguments-in-one-delta: {twists: [call, deltas], checks: [expect.tool_calls/arguments], parsers: [internlm], stream: true}
laguna-no-line-break-after-name: {twists: [call], checks: *lost, parsers: [poolside_v1], stream: false, wanted: '"Oslo"\}\)$'}
laguna-indentation-stripped: {twists: [call, value-edge-space], checks: *changed, parsers: [poolside_v1]}
seed-oss-call-streams-as-text: {twists: [call], checks: *lost, parsers: [seed_oss], stream: true, wanted: '"Oslo"\}\)$'}
gpt-oss-required-call: {twists: [call, required|named], checks: [expect.tool_calls/calls, tool_choice, status], parsers: [openai]}
cut-call-streams-as-finished: {twists: [call, limit|late-limit], checks: [finish_reason], parsers: [openai]}
cut-turn-reads-as-finished: {twists: [call, limit|late-limit], checks: [finish_reason], stream: false}
tool-choice-none-streams-call: {twists: [call-under-none], checks: [tool_choice], stream: true}
null-parallel-calls-drops-second: {twists: [further-call, null-fields], checks: *lost}
json-object-false: {twists: [odd-field], checks: [alive]}
hidden-reasoning-empties-answer: {twists: [hidden-reasoning, json-answer|text-constraint], checks: [constraint, expect.content]}
drafts-double-brace: {twists: [json-answer, drafts], checks: [constraint], got: '\{\{'}
drafts-skip-grammar: {twists: [json-answer|text-constraint, drafts], checks: [constraint], got: Maybe|who knows}
drafts-past-end: {twists: [json-answer|text-constraint, drafts], checks: [status, alive]}
drafts-required-call: {twists: [call, required|named, drafts], checks: [status, expect.tool_calls/calls, tool_choice]}
responses-schema-thinking-off: {twists: [responses, thinking-off], checks: [constraint, expect.content]}
responses-call-streams-as-text: {twists: [call, responses], checks: *lost, stream: true}
responses-calls-share-a-delta: {twists: [responses, further-call, deltas], checks: [status, expect.tool_calls/calls], stream: true}
responses-null-parallel-calls: {twists: [responses, null-fields], checks: [status]}
responses-cut-item-completed: {twists: [responses, limit|late-limit], checks: [protocol], place: status.*message}
messages-stop-sequence: {twists: [messages, stop], checks: [finish_reason]}
messages-named-call-ends-turn: {twists: [messages, named], checks: [finish_reason]}
messages-one-call-only: {twists: [messages, single-call], checks: [expect.tool_calls/calls, tool_choice]}
messages-thinking-disabled: {twists: [messages, no-effort], checks: *text}
messages-text-shares-delta-with-arguments: {twists: [call, messages, deltas], checks: *changed, stream: true}

# Still in the newest release.
apertus-closer-piece-in-content: {twists: [call, unmet-stop|stop], checks: [expect.content, stream_parity], parsers: [apertus], place: content, got: '^[<|a-z_]+$'}
chat-reasoning-not-counted:
  - {twists: [], checks: [usage], parsers: [deepseek_v3, poolside_v1, hy_v3, ernie45, step5, k2_horizon], kind: reasoning_not_counted}
  - {twists: [], checks: [usage], parsers: [deepseek_r1, deepseek_v3, ernie45, hy_v3, poolside_v1, step5], kind: reasoning_not_counted}
completions-grammar:
  - {twists: [completions, json-answer|text-constraint|odd-field], checks: [constraint]}
  - {twists: [json-answer|text-constraint|odd-field, completions], checks: [constraint]}
deepseek-v3-call-in-one-delta: {twists: [call, deltas], checks: [expect.tool_calls/calls], parsers: [deepseek_v3, deepseek_v31], stream: true}
deepseek-v3-last-brace-lost: {twists: [call, deltas], checks: [expect.tool_calls/arguments], parsers: [deepseek_v3, deepseek_v31], stream: true, got: '[^}]\)$'}
deepseek-v3-prose-beside-call: {twists: [call, prose, deltas], checks: [expect.content], parsers: [deepseek_v3, deepseek_v31], stream: true}
deepseek-v4-cut-opener: {twists: [call, limit|late-limit], checks: [markers], parsers: [deepseek_v32, deepseek_v4, deepseek_v41], place: content, wanted: DSML｜$}
deepseek-v4-developer-message-lost: {twists: [system], checks: [prompt], parsers: [deepseek_v32, deepseek_v4, deepseek_v41], subject: a developer message}
dots-indentation-stripped: {twists: [call, value-edge-space], checks: [expect.tool_calls/arguments], parsers: [dots]}
dots-text-becomes-null: {twists: [call, literal-string], checks: [expect.tool_calls/arguments], parsers: [dots], wanted: 'null[,}]'}
ernie-call-after-response: {twists: [call, prose], checks: [expect.tool_calls/calls], parsers: [ernie45], stream: false}
ernie-response-tags-streamed: {twists: [], checks: [markers], parsers: [ernie45], stream: true, wanted: ^<response>, got: </response>}
functiongemma-digits-become-number: {twists: [call, literal-string], checks: [expect.tool_calls/arguments], parsers: [functiongemma]}
functiongemma-held-text-doubled: {twists: [call, unmet-stop|value-near-marker], checks: [expect.tool_calls/arguments], parsers: [functiongemma], stream: true}
functiongemma-hyphen-in-name: {twists: [call, tool-name], checks: [expect.tool_calls/calls], parsers: [functiongemma], stream: false}
functiongemma-text-after-call: {twists: [call, prose-after], checks: [stream_parity], parsers: [functiongemma]}
functiongemma-tools-need-system-message: {twists: [], checks: [prompt], parsers: [functiongemma], subject: "^a tool('s description)?$"}
gemma4-content-after-call:
  - {twists: [call, prose], checks: [expect.content], parsers: [gemma4], stream: false}
  - {twists: [call, prose], checks: [stream_parity], parsers: [gemma4], place: content, got: ^I will, wanted: ^$}
  - {twists: [call, prose-after], checks: [stream_parity], parsers: [gemma4, glm47, granite_toolcall_parser, ling3, mimo, minimax_m2, qwen3_coder, ripple, seed_oss, step3p5, step5, zaya], got: That should do, wanted: ^$}
gemma4-optional-list: {twists: [call, array|object, nullable|union], checks: [expect.tool_calls/arguments], parsers: [gemma4]}
gemma4-required-not-enforced:
  - {twists: [call, required|named, reluctant], checks: [expect.tool_calls/calls, tool_choice], parsers: [gemma4, dots, inkling, k2_horizon, poolside_v1, minimax_m3, muse, muse_glimmer]}
  - {twists: [call, required|named, reluctant], checks: [expect.tool_calls/calls, tool_choice], parsers: [gemma4]}
gemma4-untyped-values: {twists: [call, untyped|open-object|public-schema], checks: [expect.tool_calls/arguments], parsers: [gemma4]}
gigachat-call-in-one-delta: {twists: [call, deltas], checks: [expect.tool_calls], parsers: [gigachat3, granite-20b-fc], stream: true}
gpt-oss-cut-item-streams-as-completed: {twists: [responses, limit|late-limit], checks: [protocol], parsers: [openai], stream: true, subject: 'incomplete, but was completed'}
gpt-oss-empty-item-not-streamed: {twists: [responses, limit|late-limit], checks: [protocol], parsers: [openai], stream: true, subject: the items that were streamed}
gpt-oss-keeps-stop-text: {twists: [stop], checks: [stop], parsers: [openai]}
gpt-oss-responses-shows-hidden-reasoning: {twists: [responses, hidden-reasoning], checks: [expect.reasoning], parsers: [openai], wanted: ^$}
gpt-oss-result-in-parts: {twists: [responses, result-parts], checks: [status], parsers: [openai], error: validation error for Message}
hermes-call-end-in-argument:
  - {twists: [call, value-marker], checks: [expect.tool_calls/calls], parsers: [hermes, longcat, granite4, granite-20b-fc, hunyuan_a13b, olmo3], wanted: '</?(longcat_)?(tool|function)_calls?>'}
  - {twists: [call, value-marker], checks: [stream_parity], parsers: [hermes, longcat], got: tool_call>lo|^$}
hermes-cut-call: {twists: [call, limit|late-limit|stop], checks: [markers], parsers: [hermes], stream: false, place: content, wanted: ^<tool_call>}
hunyuan-call-after-prose: {twists: [call, prose], checks: [expect.tool_calls/calls], parsers: [hunyuan_a13b, olmo3, granite-20b-fc], stream: true}
hunyuan-deep-arguments: {twists: [call, object, array|open-object], checks: [expect.tool_calls/arguments], parsers: [hunyuan_a13b], stream: true}
hunyuan-opener-streamed:
  - {twists: [call], checks: [markers], parsers: [hunyuan_a13b], stream: true, place: content, got: ^<tool_calls>$}
  - {twists: [call], checks: [expect.content, stream_parity], parsers: [hunyuan_a13b], place: content, got: '^<tool_calls>?\n?$'}
hy3-null-becomes-text: {twists: [call, 'null', nullable|union], checks: [expect.tool_calls/arguments], parsers: [hy_v3], got: '"null"'}
hy3-object-behind-ref: {twists: [call, ref|enum|const|all-of|public-schema], checks: [expect.tool_calls/arguments, arguments], parsers: [hy_v3, hy_v4, dots]}
integer-behind-ref: {twists: [call, ref], checks: [expect.tool_calls/arguments, arguments]}
integer-under-const: {twists: [call, const], checks: [expect.tool_calls/arguments, arguments]}
integer-without-type:
  - {twists: [call, untyped|public-schema], checks: [expect.tool_calls/arguments], got: '"(-?[\d.]+|true|false|null)"'}
  - {twists: [call, untyped|public-schema], checks: [stream_parity], parsers: [kimi_k2], wanted: '"-?[\d.]+"'}
internlm2-call-in-one-delta: {twists: [call, prose, deltas], checks: [expect.tool_calls/calls], parsers: [internlm], stream: true}
internlm2-cut-call: {twists: [call, limit|late-limit|stop|value-marker], checks: [status], parsers: [internlm], stream: false, error: line \d+ column}
internlm2-opener-in-pieces: {twists: [call, unmet-stop], checks: [expect.tool_calls/calls, markers], parsers: [internlm], stream: true}
internlm2-second-call: {twists: [call, further-call], checks: [status], parsers: [internlm]}
k2-horizon-question-lost: {twists: [], checks: [prompt], parsers: [k2_horizon], subject: a user}
kimi-k2-call-end-in-argument: {twists: [call, value-marker], checks: [expect.tool_calls], parsers: [kimi_k2], wanted: <\|tool_call}
kimi-k2-second-turn: {twists: [history|follow-up], checks: [markers], parsers: [kimi_k2], stream: true, place: content, wanted: ^<think>}
kimi-k3-cut-marker: {twists: [limit|late-limit], checks: [markers], parsers: [kimi_k3], stream: false}
lfm2-hyphen-in-key: {twists: [call, key], checks: [expect.tool_calls], parsers: [lfm2, olmo3, pythonic, llama4_pythonic]}
llama3-streamed-json-answer:
  - {twists: [json-answer], checks: [constraint], parsers: [llama3_json], stream: true, got: ^$}
  - {twists: [json-answer], checks: [constraint, expect.content, stream_parity], parsers: [llama3_json], stream: true, place: content, got: ^$}
messages-broken-arguments:
  - {twists: [call, messages, limit|late-limit|stop], checks: [status], stream: false, got: '400', error: line \d+ column}
  - {twists: [call, messages, limit|late-limit|stop], checks: [status], stream: false, got: '400', error: line \d+ column}
minicpm5-prose-before-call:
  - {twists: [call, prose], checks: [expect.content], parsers: [minicpm5, olmo3], stream: false, kind: lost}
  - {twists: [call, prose|prose-after], checks: [stream_parity], parsers: [minicpm5], kind: text, wanted: ^$}
minimax-m3-list-becomes-object: {twists: [call, array|empty-container, enum|const|all-of|open-object|untyped], checks: [expect.tool_calls/arguments], parsers: [minimax_m3]}
minimax-m3-schema-never-starts: {twists: [json-answer|text-constraint|odd-field], checks: [constraint], parsers: [minimax_m3], got: 'Maybe, who knows|^It is sunny\.$'}
mistral-required-with-ref: {twists: [call, required|named, ref], checks: [status], parsers: [mistral]}
mistral-responses-required: {twists: [call, responses, required|named, reluctant], checks: [expect.tool_calls/calls, tool_choice], parsers: [mistral]}
muse-glimmer-digits-become-number: {twists: [call, literal-string], checks: [expect.tool_calls/arguments], parsers: [muse_glimmer]}
muse-glimmer-schema-never-starts:
  - {twists: [json-answer|text-constraint|odd-field], checks: [constraint], parsers: [muse_glimmer], got: 'Maybe, who knows|^It is sunny\.$'}
  - {twists: [json-answer|text-constraint|odd-field], checks: [constraint], parsers: [muse_glimmer]}
muse-spark-schema-never-starts: {twists: [json-answer|text-constraint|odd-field], checks: [constraint], parsers: [muse], got: 'Maybe, who knows|^It is sunny\.$'}
olmo-3-answer-shares-last-delta: {twists: [deltas], checks: [expect.content, constraint], parsers: [olmo3], stream: true, place: content, got: ^$}
olmo-3-cut-reasoning:
  - {twists: [limit|late-limit], checks: [stream_parity], parsers: [olmo3], place: content, got: ^$, wanted: ^L}
  - {twists: [json-answer, stop], checks: [constraint], parsers: [olmo3], stream: false, got: ^Let}
olmo-3-reasoning-not-counted: {twists: [], checks: [usage], parsers: [olmo3], kind: reasoning_not_counted}
phi-4-mini-empty-stream:
  - {twists: [], checks: [expect.content, constraint], parsers: [phi4_mini_json], stream: true, place: content, got: ^$}
  - {twists: [], checks: [expect.tool_calls/calls, constraint, expect.content], parsers: [phi4_mini_json], stream: true, got: ^$}
  - {twists: [], checks: [stream_parity], parsers: [phi4_mini_json], place: content|finish_reason, got: "^(stop)?$"}
phi-4-mini-list-argument: {twists: [call, array|code|value-bracket|empty-container|public-schema], checks: [expect.tool_calls/calls], parsers: [phi4_mini_json], stream: false}
phi-4-mini-prose-hides-earlier-call: {twists: [earlier-prose], checks: [prompt], parsers: [phi4_mini_json], subject: earlier call}
plamo-3-call-in-last-delta: {twists: [call, deltas], checks: [expect.tool_calls/calls], parsers: [plamo3], stream: true}
previous-response-loses-call: {twists: [call, responses, stored-follow-up], checks: [prompt], subject: earlier call}
python-none-becomes-text: {twists: [call, 'null'], checks: [expect.tool_calls/arguments], parsers: [qwen3_coder, seed_oss, step3p5, granite_toolcall_parser, gemma4], got: '"None"|null'}
pythonic-hyphen-in-name: {twists: [call, tool-name], checks: [expect.tool_calls/calls], parsers: [lfm2, olmo3, pythonic, llama4_pythonic], wanted: ^\w+-}
pythonic-text-after-calls: {twists: [call, prose-after], checks: [expect.tool_calls/calls, stream_parity], parsers: [pythonic]}
required-with-definitions: {twists: [call, required, ref], checks: [status], error: Pointer '/definitions/}
responses-error-drops-stream: {twists: [responses], checks: [status], stream: true, subject: dropped}
responses-hy4-flat-tool:
  - {twists: [responses], checks: [status], parsers: [hy_v4, dots, step3, internlm], error: FunctionTool}
  - {twists: [call, responses], checks: [expect.tool_calls/calls], parsers: [hy_v3], stream: false, kind: lost, wanted: '"Oslo"\}\)$'}
responses-reasoning-tokens: {twists: [responses], checks: [usage], kind: reasoning_not_counted}
seed-oss-last-line-break-lost: {twists: [call, value-edge-space], checks: [expect.tool_calls/arguments], parsers: [seed_oss]}
seed-oss-python-list: {twists: [call, array|object|open-object|public-schema], checks: [expect.tool_calls/arguments], parsers: [seed_oss], got: "\"[\\[{]'"}
step-3-call-in-one-delta: {twists: [call, deltas], checks: [expect.tool_calls], parsers: [step3], stream: true}
step-3-empty-arguments: {twists: [call, no-arguments|further-call], checks: [expect.tool_calls/arguments, arguments], parsers: [step3, granite-20b-fc, internlm], stream: true, got: '\w\(\)$|^$', wanted: '\(\{\}\)|^[\w-]+$'}
step-3-indentation-stripped: {twists: [call, value-edge-space], checks: [expect.tool_calls/arguments], parsers: [step3]}
stop-text-loses-call-after-reasoning:
  - {twists: [call, unmet-stop|stop], checks: [expect.tool_calls/calls, tool_choice, expect.content, markers], parsers: [glm47, gemma4, kimi_k2, ling3, mimo, minimax_m2, qwen3_coder, seed_oss, zaya, granite_toolcall_parser], stream: true, place: "^(?!arguments)"}
  - {twists: [call, unmet-stop|stop], checks: [stream_parity], parsers: [glm47, gemma4, kimi_k2, ling3, mimo, minimax_m2, qwen3_coder, seed_oss, zaya, granite_toolcall_parser], place: content, got: '^\n*<'}
  - {twists: [call, unmet-stop|stop], checks: [arguments], parsers: [mistral], stream: true, kind: unknown_tool, got: '^\w*\]'}
stop-text-loses-reasoning-count: {twists: [unmet-stop|stop], checks: [usage], stream: true, kind: reasoning_not_counted}
stop-text-outruns-tool-parser:
  - {twists: [call, unmet-stop], checks: [expect.tool_calls/calls], parsers: [mistral, deepseek_v3, deepseek_v31, hy_v3], stream: true}
  - {twists: [call, unmet-stop, prose], checks: [expect.content], parsers: [hy_v4], stream: true}
think-end-in-argument:
  - {twists: [call, value-marker], checks: [expect.tool_calls/arguments], stream: false, wanted: '</(\w+:)?think>'}
  - {twists: [call, value-marker], checks: [stream_parity], kind: calls, got: '</(\w+:)?think>'}
think-opener-shares-delta: {twists: [deltas], checks: [expect.reasoning, stream_parity], parsers: [deepseek_r1], stream: true, place: reasoning, got: ^<think>}
think-start-in-argument: {twists: [call, value-marker], checks: [expect.tool_calls], stream: false, wanted: '<(\w+:)?think>'}
think-start-loses-call: {twists: [call, value-marker], checks: [expect.tool_calls], parsers: [deepseek_r1, deepseek_v3, poolside_v1, step5, hy_v3, hy_v4, minimax_m3], stream: false, wanted: '<(mm:)?think'}
xlam-argument-called-name: {twists: [call, call-word-key|object], checks: [expect.tool_calls/calls], parsers: [xlam], stream: true}
xlam-arguments-sent-twice: {twists: [call], checks: [expect.tool_calls/arguments, arguments], parsers: [xlam], stream: true, got: '\}\{'}
xlam-brace-in-string: {twists: [call, value-bracket|code], checks: [expect.tool_calls/arguments], parsers: [xlam, hunyuan_a13b], stream: true}
xlam-call-after-empty-arguments: {twists: [call, further-call, no-arguments], checks: [expect.tool_calls/arguments], parsers: [xlam, hunyuan_a13b], stream: true}
stop-text-outruns-reasoning-parser: {twists: [unmet-stop|stop], checks: [expect.content, expect.reasoning, markers, constraint, stream_parity], parsers: [deepseek_r1, deepseek_v3, ernie45, hy_v3, k2_horizon, olmo3, poolside_v1, step3, step5], stream: true, got: '</think|k>|rce>'}
