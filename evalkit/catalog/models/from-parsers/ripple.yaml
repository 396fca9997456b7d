title: Ricursive Ripple, which vLLM describes as Qwen3's format in ordinary tokens
extends: qwen3
family: ripple
options: {reasoning-parser: ripple, tool-call-parser: ripple}
stand_in: {added_tokens: []}
