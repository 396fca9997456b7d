id: completions-skip-gate
title: Apply the grammar of a completions request from its first token
upstream: vllm-project/vllm#57726
assisted: true
variants:
  - {versions: ">=0.17,<0.18", diff: completions-skip-gate/from-0.17.diff}
  - {versions: ">=0.18", diff: completions-skip-gate/from-0.18.diff}
mends: [completions-grammar]
