id: hoist-definitions
title: Move a required tool's definitions to the schema's root, as its $defs are
assisted: true
variants:
  - {versions: ">=0.36", diff: hoist-definitions/from-0.36.diff}
mends: [required-with-definitions]
