id: functiongemma-keep-current-text
title: Do not add FunctionGemma's held text to the text so far a second time
assisted: true
variants:
  - {versions: ">=0.36", diff: functiongemma-keep-current-text/from-0.36.diff}
mends: [functiongemma-held-text-doubled]
