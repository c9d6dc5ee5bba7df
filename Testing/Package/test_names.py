"""The functions have the filters' names and defaults."""

import inspect
import re
from pathlib import Path
from xml.etree import ElementTree

import mongekit as mk
import pytest
from mongekit._bridge import Session
from mongekit._problem import Problem

XML = Path(mk.__file__).parent / "paraview/xml"
FILTERS = """PointCloudDistance PointCloudGradientFlow PointCloudRegistration TransportPlan
WassersteinBarycenter SurfaceDistance FieldTransport FieldBarycenter DiffusionMap
HorizontalDiffusionMap BuildFiberBundle MatchShapes ShapeModel""".split()


def snake(name):
    return "_".join(re.findall("[A-Z]+[a-z]*", name)).lower()


def defaults(proxy):
    for setting in proxy.iterfind("*[@default_values]"):
        value = setting.get("default_values")
        entries = {entry.get("value"): snake(entry.get("text")) for entry in setting.iter("Entry")}
        if setting.tag != "StringVectorProperty":
            yield snake(setting.get("name")), entries.get(value) or float(value.split()[0])


@pytest.mark.parametrize("name", FILTERS)
def test_a_function_has_its_filters_defaults(name):
    function, proxy = (
        getattr(mk, snake(name)),
        ElementTree.parse(XML / f"{name}.xml").getroot()[0][0],
    )
    passes_on = [Problem] if "LossOptions" in function.__annotations__["options"] else []
    parameters = {}
    for taker in Session, *passes_on, function:
        parameters.update(inspect.signature(taker).parameters)
    shared = {key: value for key, value in defaults(proxy) if key in parameters}
    assert shared and {key: parameters[key].default for key in shared} == shared
    for first in proxy.findall("*[@name='Loss']//Proxy")[:1]:
        assert parameters["loss"].default == getattr(mk, first.get("name"))()


def test_the_losses_have_all_their_properties():
    proxies = list(ElementTree.parse(XML / "Losses.xml").getroot()[0])
    assert len(proxies) == len(mk.Loss.__subclasses__())
    for proxy in proxies:
        assert vars(getattr(mk, proxy.get("name").replace(" ", ""))()) == dict(defaults(proxy))


def test_all_that_is_public_is_documented():
    assert "distance" in mk.__all__
    assert all(getattr(mk, name).__doc__ for name in mk.__all__)
