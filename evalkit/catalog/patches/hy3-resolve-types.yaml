id: hy3-resolve-types
title: Find an argument's type behind $ref, allOf, enum and const in Hy3's parser
assisted: true
variants:
  - {versions: ">=0.36", diff: hy3-resolve-types/from-0.36.diff}
mends: [hy3-object-behind-ref]
