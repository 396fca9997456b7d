id: ernie-keep-after-response
title: Keep what follows ERNIE's response block for the tool parser
assisted: true
variants:
  - {versions: ">=0.36", diff: ernie-keep-after-response/from-0.36.diff}
mends: [ernie-call-after-response]
