"""JUnit XML, which CI systems show as tests."""

import re
from collections.abc import Mapping, Sequence
from typing import NamedTuple
from xml.etree import ElementTree as xml

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


class Reported(NamedTuple):
    name: str
    ending: str | None  # failure, error or skipped
    message: str


def as_junit(name: str, suites: Mapping[str, Sequence[Reported]], note: str) -> str:
    root = xml.Element("testsuites", name=name)
    for title, tests in suites.items():
        suite = xml.SubElement(root, "testsuite", name=title)
        for each in tests:
            test = xml.SubElement(suite, "testcase", name=each.name, classname=title)
            if each.ending:
                xml.SubElement(test, each.ending, message=each.message)
            else:
                xml.SubElement(test, "system-out").text = each.message
        xml.SubElement(suite, "system-out").text = note
    for element in [root, *root]:
        element.set("tests", str(len(element.findall(".//testcase"))))
        element.attrib |= {name: str(len(element.findall(f".//{tag}"))) for name, tag in _COUNTED.items()}
    xml.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", xml.tostring(root, encoding="unicode"))
    return f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n'
