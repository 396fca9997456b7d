import json

import jsonschema
from support import chat_case

from evalkit import Case
from evalkit.models.profile import load_model
from evalkit.pages.pseudonyms import with_pseudonyms

SCHEMA = {
    "type": "object",
    "properties": {"surname": {"$ref": "#/$defs/Family"}, "salary": {"type": "number"}, "type": {"enum": ["gold"]}},
    "required": ["surname"],
    "additionalProperties": False,
    "$defs": {"Family": {"type": "string", "description": "Acme staff"}},
}
VALUE = {"surname": "Østby 山田\nKowalski", "salary": 81234.5, "type": "gold"}


def versions(script, request, model="glm", **keys):
    case = Case.model_validate(chat_case(script, request, **keys))
    return [(each.case, each.kept) for each in with_pseudonyms(case, load_model(model))]


def test_a_value_still_fits_its_schema_and_no_word_is_left():
    request = {"response_format": {"type": "json_schema", "json_schema": {"name": "payroll", "schema": SCHEMA}}}
    script = [f"Secret.</think>{json.dumps(VALUE)}"]
    (case, kept), (second, numbers) = versions(script, request, expect={"content": {"json": VALUE}}, title="Acme")
    written = json.loads(case.script[0].partition("</think>")[2])
    jsonschema.validate(written, case.request["response_format"]["json_schema"]["schema"])
    assert written == case.expect.content.json_value
    private = [
        "surname",
        "Family",
        "Acme",
        "stby",
        "Ø",
        "山",
        "Kowalski",
        "81234",
        "gold",
        "payroll",
        "Secret",
        "Hello",
    ]
    assert [word for word in private if word in case.model_dump_json()] == []
    assert (kept, numbers, "81234.5" in second.script[0]) == ("", "numbers in JSON values", True)


def test_a_familys_own_words_and_a_grammar_stay():
    script = "<|channel|>analysis<|message|>Secret<|end|><|start|>assistant<|channel|>final<|message|>ORD-77"
    [(case, kept)] = versions([script], {"structured_outputs": {"regex": r"ORD-\d+"}}, "gpt-oss")
    assert case.script[0].startswith("<|channel|>analysis<|message|>") and "final<|message|>ORD-" in case.script[0]
    assert "Secret" not in case.script[0] and "77" not in case.script[0] and "grammars" in kept
