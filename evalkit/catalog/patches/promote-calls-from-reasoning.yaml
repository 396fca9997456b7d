id: promote-calls-from-reasoning
title: Return tool calls that a GLM model wrote inside its reasoning
assisted: true
variants:
  - {versions: ">=0.17", diff: promote-calls-from-reasoning/from-0.17.diff}
mends: [tool-call-in-reasoning, tool-call-in-reasoning-no-opener, qwen3-call-in-reasoning]
