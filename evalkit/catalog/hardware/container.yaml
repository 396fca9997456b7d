id: container
title: vLLM's official image for the chosen release, on one GPU
image: vllm/vllm-openai:v{build}
