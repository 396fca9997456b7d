title: The ceiling that each build's parsers put on BFCL
cases: [suite:bfcl]
builds: [0.19.0, latest]
models:
  [deepseek-v3, deepseek-v4, gemma4, glm, gpt-oss, hermes, kimi-k2, kimi-k3, llama3, minimax-m2, mistral, qwen3-coder,
   smollm2]
limit: 150
concurrency: 32
