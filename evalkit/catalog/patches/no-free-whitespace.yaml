id: no-free-whitespace
title: Let a JSON grammar allow no more white space than the usual
upstream: vllm-project/vllm#38696
options:
  structured-outputs-config: {backend: xgrammar, disable_any_whitespace: true}
mends: [schema-whitespace-runaway]
