title: Ministral 3 Reasoning and Magistral, with a Tekken tokenizer of version 13
extends: mistral-small-3.2
family: ministral-3-reasoning
options: {reasoning-parser: mistral}
stand_in: {vocabulary: tekken-v13}
reasoning_end: "[/THINK]"
