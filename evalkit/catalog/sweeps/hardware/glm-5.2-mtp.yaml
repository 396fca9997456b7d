title: Grammars on /v1/completions on GLM-5.2, with and without MTP (eight GPUs)
hardware: [glm-5.2-8x-h200]
builds: [0.32.0]
patches: [[], [completions-skip-gate]]
spec: [0, {method: mtp, tokens: 5}]
cases: [real-completions-grammar]
repeat: 20
concurrency: 8
