id: qwen3.5-9b-1x-gpu
title: Qwen3.5-9B on one GPU of 32 GB or more
model: qwen3-coder
weights: Qwen/Qwen3.5-9B
speculation:
  mtp: {}
devices: 1
device_memory_gib: 30
options:
  max-model-len: 32768
  max-num-seqs: 32
  language-model-only: true
