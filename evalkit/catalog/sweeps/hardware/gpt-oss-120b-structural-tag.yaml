title: Both fixes for structural tags on gpt-oss-120b (four GPUs)
hardware: [gpt-oss-120b-4x-gpu]
builds: [0.19.0, 0.32.0]
patches: [[], [structural-tag-skip-gate], [enable-in-reasoning]]
cases: [real-harmony-structural-tag]
repeat: 20
concurrency: 8
