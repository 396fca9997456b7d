id: read-flat-tools
title: Read the tools of the Responses API in five more parsers
assisted: true
variants:
  - {versions: ">=0.36", diff: read-flat-tools/from-0.36.diff}
mends: [responses-hy4-flat-tool]
