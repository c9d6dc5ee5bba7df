"""Writes filters.md from the XML that defines the filters: python3 write_reference.py"""

import re
from pathlib import Path
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

XML = Path(__file__).resolve().parents[1] / "ServerManagerXML"
HEAD = """# Filter reference

<!-- Written by write_reference.py from ServerManagerXML. -->

The names are those of Python. In C++, `X` is set by `SetX`. Properties in italics are advanced: the
gear on the panel shows them. Outputs have the names of the Pipeline Browser, and the numbers that
`OutputPort` takes.
"""


def words(element: Element) -> str:
    return " ".join(element.findtext("Documentation", "").split()).replace("|", "\\|")


def load(path: Path, losses: list[Element]) -> Element:
    """As Plugin/CMakeLists.txt fills in the fragments."""

    def fill(match: re.Match[str]) -> str:
        if not match[1].startswith("LossesWith"):
            return re.sub(r"@(\w+)@", fill, (XML / "Shared" / f"{match[1]}.xml").read_text())
        offered = [loss for loss in losses if match[1][10:] in loss.attrib["gives"].split()]
        return "".join(f'<Proxy name="{loss.get("name")}"/>' for loss in offered)

    return ElementTree.fromstring(re.sub(r"@(\w+)@", fill, path.read_text()))[0][0]


def default(setting: Element) -> str:
    value = setting.get("default_values", "").split(";")[-1]
    entries = {entry.get("value"): entry.attrib["text"] for entry in setting.iter("Entry")}
    choices = list(entries.values()) or [proxy.attrib["name"] for proxy in setting.iter("Proxy")]
    if choices:
        chosen = entries.get(value, choices[0])
        return ", ".join(f"**{choice}**" if choice == chosen else choice for choice in choices)
    if setting.find("BooleanDomain") is not None:
        return "on" if value == "1" else "off"
    return "input" if setting.tag == "InputProperty" else value


def section(proxy: Element, level: str) -> str:
    lines = [f"{level} {proxy.get('name')}", "", f"`{proxy.get('class')}`. {words(proxy)}", ""]
    if len(ports := proxy.findall("OutputPort")) > 1:
        names = ", ".join(f"{port.get('index')} {port.get('name')}" for port in ports)
        lines += [f"Outputs: {names}.", ""]
    rows = []
    for setting in proxy:
        if setting.tag.endswith("Property") and not setting.get("information_only"):
            mark = "*" if setting.get("panel_visibility") == "advanced" else ""
            rows.append(
                f"| {mark}{setting.get('name')}{mark} | {default(setting)} | {words(setting)} |"
            )
    if rows:
        lines += ["| Property | Default | |", "|---|---|---|", *rows, ""]
    return "\n".join(lines)


def reference() -> str:
    losses = list(ElementTree.parse(XML / "Losses.xml").iter("Proxy"))
    files = sorted(path for path in XML.glob("*.xml") if path.stem != "Losses")
    files += sorted(XML.glob("Writers/*.xml"))
    filters = [section(load(path, losses), "##") for path in files]
    return "\n".join([HEAD, *filters, "## Losses\n", *(section(loss, "###") for loss in losses)])


if __name__ == "__main__":
    Path(__file__).with_name("filters.md").write_text(reference())
