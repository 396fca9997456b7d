"""A comparison as JUnit XML, which CI systems show as tests."""

import re
from pathlib import Path
from typing import Any
from xml.etree import ElementTree as xml

from evalkit.analysis.compare.runs import Comparison
from evalkit.core.paths import write_atomically

_NOT_IN_XML = re.compile("[\x00-\x08\x0b\x0c\x0e-\x1f\ud800-\udfff\ufffe\uffff]")
_COUNTED = {"failures": "failure", "errors": "error", "skipped": "skipped"}


def describe_group(line: dict[Any, Any]) -> str:
    aside = f"; {line['set_aside']:,} set aside" if line["set_aside"] else ""
    if not line["cases"]:
        return f"no case was judged in both runs{aside}"
    change = f"{line['change'] * 100:+.1f} points ({line['low'] * 100:+.1f} to {line['high'] * 100:+.1f})"
    flips = f"{line['worse']:,} worse, {line['better']:,} better{aside}"
    p_values = f"p = {line['p']:.2g}, adjusted {line['p_adjusted']:.2g}"
    return f"{line['rate_a']:.1%} → {line['rate_b']:.1%} of {line['cases']:,}, {change}; {flips}; {p_values}"


def _add_test(suite: xml.Element, name: str, ending: str | None, message: str) -> None:
    test = xml.SubElement(suite, "testcase", name=name, classname=suite.attrib["name"])
    if ending:
        xml.SubElement(test, ending, message=message)
    else:
        xml.SubElement(test, "system-out").text = message


def write_junit(comparison: Comparison, path: Path) -> None:
    """A test for each group and each case. A case that got worse fails only on servers that regressed."""
    root = xml.Element("testsuites", name="evalkit compare")
    for servers, groups in comparison.groups.groupby("servers", sort=False):
        suite = xml.SubElement(root, "testsuite", name=str(servers))
        for line in groups.to_dict("records"):
            ending = {"regression": "failure", "not judged": "skipped"}.get(line["finding"])
            _add_test(suite, f"rate: {line['group']}", ending, describe_group(line))
        regressed = (groups["finding"] == "regression").any()
        endings = {"worse": "failure" if regressed else None, **dict.fromkeys(("lost", "unjudged"), "skipped")}
        for line in comparison.cases[comparison.cases["servers"] == servers].to_dict("records"):
            ending = "error" if "error" in (line["a"], line["b"]) else endings.get(line["change"])
            _add_test(suite, line["case"], ending, ": ".join(filter(None, [f"{line['a']} → {line['b']}", line["why"]])))
        xml.SubElement(suite, "system-out").text = "\n".join([comparison.note, *comparison.warnings])
    for element in [root, *root]:
        element.set("tests", str(len(element.findall(".//testcase"))))
        element.attrib |= {name: str(len(element.findall(f".//{tag}"))) for name, tag in _COUNTED.items()}
    xml.indent(root)
    text = _NOT_IN_XML.sub("\ufffd", xml.tostring(root, encoding="unicode"))
    write_atomically(path, f'<?xml version="1.0" encoding="utf-8"?>\n{text}\n')
