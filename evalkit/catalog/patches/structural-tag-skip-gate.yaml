id: structural-tag-skip-gate
title: Apply a structural tag that spells out Harmony channels to the whole turn
assisted: true
variants:
  - {versions: ">=0.17,<0.27", diff: structural-tag-skip-gate/from-0.17.diff}
  - {versions: ">=0.27,<0.31", diff: structural-tag-skip-gate/from-0.27.diff}
  - {versions: ">=0.31", diff: structural-tag-skip-gate/from-0.31.diff}
mends: [harmony-structural-tag]
