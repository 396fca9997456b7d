id: read-python-containers
title: Read a list or an object that a template prints as Python
assisted: true
variants:
  - {versions: ">=0.36", diff: read-python-containers/from-0.36.diff}
mends: [seed-oss-python-list]
