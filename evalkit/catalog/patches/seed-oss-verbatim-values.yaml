id: seed-oss-verbatim-values
title: Keep the line breaks at the ends of Seed-OSS's values
assisted: true
variants:
  - {versions: ">=0.36", diff: seed-oss-verbatim-values/from-0.36.diff}
mends: [seed-oss-last-line-break-lost]
