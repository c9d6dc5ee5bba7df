"""Declares the proxies from the native plugin's XML, with those properties that they can serve."""

from __future__ import annotations

from pathlib import Path
from typing import Any
from xml.etree import ElementTree
from xml.etree.ElementTree import Element

from paraview import print_warning, servermanager
from paraview.util.vtkAlgorithm import smhint, smproperty, smproxy

from .._names import snake_case
from .algorithm import Configured, Filter, LossSettings
from .filters import FILTERS

XML = Path(__file__).with_name("xml")
# The others are for the native plugin's own code.
HINTS = "ShowInMenu", "Visibility", "View", "PipelineIcon"


def _text(element: Element) -> str:
    return ElementTree.tostring(element, "unicode")


def _setter(setting: Element) -> Any:
    entries = {entry.get("value"): entry.get("text") for entry in setting.iter("Entry")}
    is_array = setting.find("ArrayListDomain") is not None
    name = snake_case(setting.attrib["name"])

    def set_value(self: Configured, *values: Any) -> None:
        value = values[-1] if is_array or len(values) == 1 else values
        if is_array and value in ("", "None"):
            value = None
        self.set(name, entries[str(value)] if entries else value)

    return set_value


def _proxy(module: str, group: str, proxy: Element, base: type, members: dict[str, Any]) -> Any:
    name = proxy.attrib["name"]
    for setting in proxy:
        if setting.tag != "InputProperty" and setting.get("command"):
            setting.set("command", f"Set{setting.get('name')}")
            members[setting.attrib["command"]] = _setter(setting)
    declared: Any = type(name.replace(" ", ""), (base,), {"__module__": module, **members})
    parts = "".join(_text(part) for part in proxy if part.tag != "Hints")
    declared = smproperty.xml(parts)(declared)
    declared = smhint.xml("".join(map(_text, proxy.iterfind("Hints/*"))))(declared)
    label = proxy.get("label", name)
    return smproxy.source(group=group, name=name, label=label, support_reload=False)(declared)


def _trimmed(kind: type[Filter]) -> Element:
    proxy = ElementTree.parse(XML / f"{kind.__name__}.xml").getroot()[0][0]
    for part in list(proxy):
        name = snake_case(part.get("name", ""))
        if part.tag == "OutputPort":
            stays = int(part.attrib["index"]) < len(kind.outputs)
        elif part.tag.endswith("Property"):
            stays = name in kind.properties() or name == "timestep_values"
        else:
            stays = part.tag in ("Documentation", "Hints")
        if not stays:
            proxy.remove(part)
    for domain in proxy.iter("DataTypeDomain"):
        domain[:] = [choice for choice in domain if choice.get("value") == "vtkDataSet"]
    for hints in proxy.iterfind("Hints"):
        shows_target = hints.find("FirstLook/Context") is not None
        hints[:] = [
            hint
            for hint in hints
            if hint.tag in HINTS and int(hint.get("port", 0)) < len(kind.outputs)
            if not (shows_target and hint.tag == "Visibility")
        ]
        if shows_target:
            hints.append(Element("Visibility", replace_input="0"))
    return proxy


def declare(module: str) -> dict[str, Any]:
    """The classes, by the names that they must have in the plugin's module."""
    if servermanager.ActiveConnection:
        definitions = servermanager.ActiveConnection.Session.GetProxyDefinitionManager()
        if definitions.HasDefinition("filters", "MatchShapes"):
            print_warning(
                "MongeKit's native plugin is loaded, and has all the Python one's filters."
            )
            return {}
    classes = [_proxy(module, "filters", _trimmed(kind), kind, {}) for kind in FILTERS]
    for loss in ElementTree.parse(XML / "Losses.xml").getroot()[0]:
        classes.append(_proxy(module, "monge_losses", loss, LossSettings, {}))
    return {declared.__name__: declared for declared in classes}
