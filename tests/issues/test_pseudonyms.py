import json
import re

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
    (case, _), *_ = versions(script, request, expect={"content": {"json": VALUE}}, title="Acme")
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


def test_a_familys_own_words_stay_and_the_text_still_fits_its_grammar():
    script = "<|channel|>analysis<|message|>Secret<|end|><|start|>assistant<|channel|>final<|message|>ORD-77"
    [(case, _)] = versions([script], {"structured_outputs": {"regex": r"ORD-\d+"}}, "gpt-oss")
    start, _, answer = case.script[0].rpartition("<|channel|>final<|message|>")
    assert start.startswith("<|channel|>analysis<|message|>") and not re.search("Secret|ORD|77", case.script[0])
    assert re.fullmatch(case.request["structured_outputs"]["regex"], answer)


def test_replaced_words_read_as_words():
    [(case, _)] = versions(["Ingrid has measles."], {})
    assert re.fullmatch(r"[A-Z][a-z]{5} [a-z]{3} [a-z]{7}\.", case.script[0])
    assert all(re.search("[aeiou]", word) for word in case.script[0].lower().split())
