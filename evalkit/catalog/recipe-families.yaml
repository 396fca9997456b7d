# Which profile stands in for a recipe's model when its own files cannot be fetched. The first pattern that fits wins.
# `chat_template` is a copy of that model's own, or of its nearest kin's. A recipe that is not here gets the profile
# with the same two parsers.
Qwen/QwQ-*: {like: qwen3-thinking-2507}
Qwen/Qwen2.5-*: {like: qwen3, chat_template: "trl:qwen2_5.jinja"}
Qwen/Qwen3-Coder-*: {like: qwen3-coder-30b}
Qwen/Qwen3-*-Instruct*: {like: qwen3, chat_template: "trl:qwen3_instruct_2507.jinja"}
Qwen/Qwen3-*-Thinking*: {like: qwen3-thinking-2507}
Qwen/Qwen3-*: {like: qwen3}
Qwen/Qwen3.5-0.8B: &small {like: qwen3.5, chat_template: "trl:qwen3_5_nothink.jinja"}
Qwen/Qwen3.5-2B: *small
Qwen/Qwen3.6-*: {like: qwen3.5, chat_template: "trl:qwen3_6_v2.jinja"}
Qwen/Qwen3.8-*: {like: qwen3.5, chat_template: "trl:qwen3_8_v2.jinja"}
JetBrains/Mellum2-*-Instruct: {like: qwen3, chat_template: "trl:qwen3_instruct_2507.jinja"}
ByteDance-Seed/Seed-OSS-*: {like: seed-oss}
LiquidAI/LFM2.5-230M: {like: lfm2.5, chat_template: "trl:lfm2_2_5_v2.jinja"}
LiquidAI/LFM2.5-350M: &lfm {like: lfm2.5, chat_template: "trl:lfm2_2_5_v4.jinja"}
LiquidAI/LFM2.5-1.2B-*: *lfm
XiaomiMiMo/MiMo-V2*: {like: mimo-v2}
arcee-ai/Trinity-*-Thinking: {like: step-3.5}
deepseek-ai/DeepSeek-V3: {like: deepseek-r1-0528, reasoning_end: ""}  # it does not reason
mistralai/Ministral-3-*-Instruct-*: {like: ministral-3-reasoning}
mistralai/Mistral-Large-3-*: {like: ministral-3-reasoning}
mistralai/Ministral-3-*: {like: ministral-3-reasoning}
mistralai/Mistral-*: {like: mistral-small-4}
moonshotai/Kimi-K2-Instruct: {like: kimi-k2-instruct}
moonshotai/Kimi-K2*: {like: kimi-k2}
nvidia/NVIDIA-Nemotron-3-Super-*: {like: nemotron-3-nano, chat_template: "trl:nemotron_3_super.jinja"}
nvidia/NVIDIA-Nemotron-3-Ultra-*: {like: nemotron-3-nano, chat_template: "trl:nemotron_3_ultra.jinja"}
nvidia/NVIDIA-Nemotron-3.5-*: {like: nemotron-3-nano, chat_template: "trl:nemotron_3_5_lightning.jinja"}
openbmb/MiniCPM-V-4.6: {like: qwen3.5, chat_template: "trl:qwen3_5_nothink.jinja"}
openbmb/MiniCPM5-*: {like: minicpm5}
poolside/Laguna-M.1: {like: laguna-s-2.1, chat_template: "trl:laguna_v2.jinja"}
poolside/Laguna-XS.2: {like: laguna-s-2.1, chat_template: "trl:laguna.jinja"}
poolside/Laguna-XS-2.1: {like: laguna-s-2.1, chat_template: "trl:laguna_v3.jinja"}
zai-org/GLM-4.[56]*: {like: glm-4.7, chat_template: "trl:glm4moe.jinja"}
zai-org/GLM-4.7: {like: glm-4.7}
zai-org/GLM-5: {like: glm-4.7, chat_template: "trl:glm5.jinja"}
zai-org/GLM-5.1: {like: glm-4.7, chat_template: "trl:glm5_1.jinja"}
zai-org/GLM-5.2: {like: glm-4.7, chat_template: "trl:glm5_2.jinja"}
zai-org/GLM-5.3-Flash: {like: glm-4.7, chat_template: "trl:glm5_3_flash.jinja"}
zai-org/GLM-5*: &glm {like: glm-4.7, chat_template: "trl:glm5_3.jinja"}
RecursiveSI/flint: *glm
mindlab-research/Macaron-*: *glm
