title: Mistral Small 4, Medium 3.5 and Large 4, with a Tekken tokenizer of version 15
extends: ministral-3-reasoning
family: mistral-small-4
stand_in: {vocabulary: tekken-v15}
