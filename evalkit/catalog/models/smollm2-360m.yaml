id: smollm2-360m
title: SmolLM2-360M-Instruct, with SmolLM2-135M-Instruct to draft for it
extends: smollm2
weights: HuggingFaceTB/SmolLM2-360M-Instruct
draft_weights: HuggingFaceTB/SmolLM2-135M-Instruct
