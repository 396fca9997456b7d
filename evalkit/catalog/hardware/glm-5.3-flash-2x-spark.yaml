id: glm-5.3-flash-2x-spark
title: GLM-5.3-Flash on two DGX Sparks, with DFlash
model: glm
# The report names no checkpoint. At 4 bits the model fits two Sparks, at about 90 GiB on each.
weights: nvidia/GLM-5.3-Flash-NVFP4
speculation:
  dflash: {model: incoai/GLM-5.3-Flash-DFlash2}  # licensed for non-commercial use
devices: 1
peers: ["${SPARK_PEER}"]
address: ${SPARK_ADDRESS}
memory_utilization: 0.82  # the GPU shares its memory with the system
environment:
  NCCL_SOCKET_IFNAME: ${SPARK_INTERFACE}
  GLOO_SOCKET_IFNAME: ${SPARK_INTERFACE}
start_timeout: 7200
options:
  max-model-len: 65536
  max-num-seqs: 2
  kv-cache-dtype: fp8_e4m3
  moe-backend: marlin
  language-model-only: true
