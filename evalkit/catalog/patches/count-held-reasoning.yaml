id: count-held-reasoning
title: Count reasoning tokens whose text a stop string holds back
assisted: true
variants:
  - {versions: ">=0.36", diff: count-held-reasoning/from-0.36.diff}
mends: [stop-text-loses-reasoning-count]
