title: Every conformance case on the last release of each minor version
notes: The cases in cost, measurements, real-weights and runner are slow or for other backends, so they are left out.
builds: 0.17.x..latest
cases:
  - ../cases/families
  - ../cases/upstream
  - ../cases/found
  - ../cases/cache
  - ../cases/rust
  - ../cases/build-wide
  - ../cases/completions-grammar
  - ../cases/harmony-structural-tag
  - ../cases/schema-with-tools
  - ../cases/tool-call-in-reasoning
include:
  # These faults lasted for one patch release.
  - builds: 0.19.0
    cases:
      [gemma4-boolean-split, gemma4-delimiter-in-arguments, gemma4-float-split, gemma4-html-doubled, gemma4-null,
       gemma4-reasoning-in-content]
