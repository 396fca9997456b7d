# The catalog's fixed bugs in `upstream/` and `found/`, under a model and a release that has them.
# Those that evalkit/catalog/hunt-signatures.yaml lacks are beyond any twist, and count as missed.
gemma4 0.19.0:
  [gemma4-boolean-split, gemma4-float-split, gemma4-html-doubled, gemma4-null, gemma4-delimiter-in-arguments,
   gemma4-reasoning-in-content]
kimi-k2 0.19.0: [kimi-k2-long-arguments, kimi-k2-newline-in-id, kimi-k2-calls-share-a-delta]
mistral-nemo 0.19.0: [mistral-text-after-calls]
minimaxai-m2 0.17.1: [minimax-none-becomes-null, minimax-several-tokens-a-delta, minimax-m2-argument-in-one-piece]
qwen3.5 0.17.1:
  [qwen3-any-of-object, qwen3-call-in-reasoning, reasoning-shares-delta-with-call, responses-schema-thinking-off,
   responses-call-streams-as-text, responses-turn-split-in-two, responses-instructions-carry-over,
   messages-redacted-thinking, hidden-reasoning-empties-answer]
qwen3 0.17.1: [hermes-empty-arguments, hermes-several-tokens-a-delta, stop-text-shifts-reasoning]
deepseek-v3.2 0.17.1: [deepseek-v3.2-list-of-types]
glm 0.20.2:
  [glm-indentation-stripped, glm-call-without-arguments, responses-glm-flat-tool,
   messages-text-shares-delta-with-arguments]
llama-3.2-pythonic 0.20.2: [null-parallel-calls-drops-second, responses-calls-share-a-delta]
deepseek-v4-flash 0.21.0: [deepseek-v4-no-opening-wrapper, deepseek-v4-held-text]
hermes 0.21.0: [tool-choice-none-streams-call]
qwen3-coder 0.24.0:
  [drafts-double-brace, drafts-past-end, drafts-required-call, drafts-skip-grammar, json-object-false,
   messages-stop-sequence, messages-named-call-ends-turn, messages-one-call-only, messages-thinking-disabled,
   responses-broken-arguments-in-history, responses-cut-item-completed, responses-null-parallel-calls]
glm-4.7 0.24.0: [glm-no-value-opener, implicit-reasoning-end, glm-required-repeats, cut-turn-reads-as-finished]
gemma-4-31b 0.24.0: [gemma4-answer-without-reasoning]
gpt-oss 0.24.0: [gpt-oss-required-call, cut-call-streams-as-finished]
deepseek-v3 0.24.0: [deepseek-v3-text-after-calls]
llama-3.1 0.24.0: [llama3-call-in-one-delta]
llama-3.2-pythonic 0.24.0: [pythonic-negative-number, pythonic-string-ends-in-backslash]
lfm2.5 0.24.0: [lfm2-line-break-in-string]
internlm2 0.24.0: [internlm2-arguments-in-one-delta]
laguna-s-2.1 0.24.0: [laguna-no-line-break-after-name, laguna-indentation-stripped]
seed-oss 0.24.0: [seed-oss-call-streams-as-text]
minimax-m3 0.24.0: [minimax-m3-reasoning-streams-as-content]
qwen3-coder 0.27.1: [drafts-log-grammar-error]
