"""JUnit XML, which CI systems show as a list of tests."""

import re
from collections import Counter
from collections.abc import Sequence
from typing import NamedTuple
from xml.etree import ElementTree

_NOT_XML = re.compile("[^\t\n\r\x20-\ud7ff\ue000-\ufffd\U00010000-\U0010ffff]")


class Test(NamedTuple):
    group: str
    name: str
    outcome: str = ""  # failure, error or skipped; nothing for a pass
    message: str = ""
    detail: str = ""


def junit(title: str, tests: Sequence[Test]) -> bytes:
    counts = Counter(test.outcome for test in tests)
    totals = {
        "tests": len(tests),
        "failures": counts["failure"],
        "errors": counts["error"],
        "skipped": counts["skipped"],
    }
    root = ElementTree.Element("testsuites")
    suite = ElementTree.SubElement(
        root, "testsuite", {"name": title} | {k: str(n) for k, n in totals.items()}
    )
    for test in tests:
        group, name, outcome, message, detail = (_NOT_XML.sub("?", text) for text in test)
        element = ElementTree.SubElement(suite, "testcase", classname=group, name=name)
        if outcome:
            ElementTree.SubElement(element, outcome, message=message).text = detail
    ElementTree.indent(root)
    return ElementTree.tostring(root, "utf-8", xml_declaration=True)
