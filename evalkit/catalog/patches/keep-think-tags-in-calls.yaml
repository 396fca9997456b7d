id: keep-think-tags-in-calls
title: Leave think tags inside a call to the tool parser
assisted: true
variants:
  - {versions: ">=0.36", diff: keep-think-tags-in-calls/from-0.36.diff}
mends: [think-end-in-argument, think-start-in-argument]
