id: mistral-hoist-defs
title: Put the tools' $defs at the root of the schema for a required call
assisted: true
variants:
  - {versions: ">=0.36", diff: mistral-hoist-defs/from-0.36.diff}
mends: [mistral-required-with-ref]
