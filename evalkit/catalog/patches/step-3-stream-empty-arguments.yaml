id: step-3-stream-empty-arguments
title: Stream Step 3's arguments also when they are empty
assisted: true
variants:
  - {versions: ">=0.36", diff: step-3-stream-empty-arguments/from-0.36.diff}
mends: [step-3-empty-arguments]
