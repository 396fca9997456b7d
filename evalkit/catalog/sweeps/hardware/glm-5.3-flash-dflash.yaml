title: A schema with tools on GLM-5.3-Flash, with and without DFlash (two DGX Sparks)
hardware: [glm-5.3-flash-2x-spark]
builds: [0.31.0, 0.32.0]
patches: [[], [schema-only-on-auto]]
exclude:
  - {builds: [0.31.0], patches: [[schema-only-on-auto]]}
  # Before 0.32.0, this model does not offer the hidden states that DFlash drafts from.
  - {builds: [0.31.0], spec: [{method: dflash, tokens: 7}]}
spec: [0, {method: dflash, tokens: 7}]
cases: [real-schema-with-tools]
repeat: 20
concurrency: 2
timeout: 900
