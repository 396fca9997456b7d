id: hy3-keep-null
title: Return null for an optional string in Hy3's parser
assisted: true
variants:
  - {versions: ">=0.36", diff: hy3-keep-null/from-0.36.diff}
mends: [hy3-null-becomes-text]
