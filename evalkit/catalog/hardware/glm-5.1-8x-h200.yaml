id: glm-5.1-8x-h200
title: GLM-5.1-FP8 on eight GPUs of 141 GB
model: glm
weights: zai-org/GLM-5.1-FP8
speculation:
  mtp: {}
devices: 8
device_memory_gib: 130
start_timeout: 10800
options:
  max-model-len: 65536
  chat-template-content-format: string
