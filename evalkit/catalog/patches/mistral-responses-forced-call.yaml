id: mistral-responses-forced-call
title: Force a required or named call on /v1/responses with Mistral tokenizers before version 11
assisted: true
variants:
  - {versions: ">=0.36", diff: mistral-responses-forced-call/from-0.36.diff}
mends: [mistral-responses-required]
