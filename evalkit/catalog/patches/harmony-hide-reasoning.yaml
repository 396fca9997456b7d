id: harmony-hide-reasoning
title: Leave gpt-oss's reasoning out of a response when include_reasoning is off
assisted: true
variants:
  - {versions: ">=0.36", diff: harmony-hide-reasoning/from-0.36.diff}
mends: [gpt-oss-responses-shows-hidden-reasoning]
