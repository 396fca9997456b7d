id: smollm2
title: SmolLM2-135M-Instruct, real weights that run on a CPU
weights: HuggingFaceTB/SmolLM2-135M-Instruct
tokenizer: HuggingFaceTB/SmolLM2-135M-Instruct
markers: ["<|im_start|>", "<|im_end|>"]
spelling: '{{ content or "" }}'
