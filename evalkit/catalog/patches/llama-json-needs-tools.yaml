id: llama-json-needs-tools
title: Take a leading brace for a call only if the request has tools
assisted: true
variants:
  - {versions: ">=0.36", diff: llama-json-needs-tools/from-0.36.diff}
mends: [llama3-streamed-json-answer]
