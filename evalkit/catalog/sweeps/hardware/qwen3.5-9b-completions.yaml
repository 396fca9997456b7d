title: Grammars on /v1/completions on Qwen3.5-9B (one GPU)
hardware: [qwen3.5-9b-1x-gpu]
models: [qwen3-coder]
builds: [0.32.0]
patches: [[], [completions-skip-gate]]
cases: [real-completions-grammar]
repeat: 20
concurrency: 8
