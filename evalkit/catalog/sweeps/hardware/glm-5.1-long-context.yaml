title: The prompt length at which GLM-5.1-FP8 calls inside its reasoning (eight GPUs)
hardware: [glm-5.1-8x-h200]
# The last release that loses a whole call. The transformers 4 that it would install does not know this model.
builds: [0.23.0 with transformers==5.12.0]
patches: [[], [promote-calls-from-reasoning]]
include: [{builds: [0.32.0], patches: [[]]}]
prompt_tokens: [2000, 4000, 6000, 7000, 8000, 9000, 10431, 16000]
cases: [real-tool-call-in-reasoning]
repeat: 20
concurrency: 8
