id: schema-only-on-auto
title: With tool_choice auto, keep the response format as the only grammar
upstream: vllm-project/vllm#62483
assisted: true
variants:
  - {versions: ">=0.24,<0.31", diff: schema-only-on-auto/from-0.24.diff}
  - {versions: ">=0.31,<0.32", diff: schema-only-on-auto/from-0.31.diff}
  - {versions: ">=0.32", diff: schema-only-on-auto/from-0.32.diff}
mends: [schema-with-tools, schema-with-tools-strict]
