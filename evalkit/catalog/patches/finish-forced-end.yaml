id: finish-forced-end
title: Force all of a thinking budget's end text, also what follows the marker
upstream: vllm-project/vllm#54467
assisted: true
variants:
  - {versions: ">=0.28", diff: finish-forced-end/from-0.28.diff}
mends: [budget-end-cut-short]
