id: muse-answer-starts-grammar
title: Start the grammar at Muse Spark's message to the user
assisted: true
variants:
  - {versions: ">=0.36", diff: muse-answer-starts-grammar/from-0.36.diff}
mends: [muse-spark-schema-never-starts]
