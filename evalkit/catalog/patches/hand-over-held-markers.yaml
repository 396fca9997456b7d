id: hand-over-held-markers
title: Give the tool parser the ids of markers whose text is still held back
assisted: true
variants:
  - {versions: ">=0.36", diff: hand-over-held-markers/from-0.36.diff}
mends: [stop-text-loses-call-after-reasoning]
