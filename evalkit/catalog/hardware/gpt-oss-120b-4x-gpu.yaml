id: gpt-oss-120b-4x-gpu
title: gpt-oss-120b on four GPUs of 24 GB or more
model: gpt-oss
weights: openai/gpt-oss-120b
devices: 4
device_memory_gib: 22
start_timeout: 3600
options:
  max-model-len: 32768
  max-num-seqs: 32
