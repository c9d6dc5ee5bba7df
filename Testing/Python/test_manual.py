"""The manual's code runs, its links lead somewhere, and its reference is up to date."""

import re
import runpy
from pathlib import Path

import pytest
from atlas_scores import families

ROOT = Path(__file__).resolve().parents[2]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
SNIPPETS = {
    f"{page.stem}-{number}": code
    for page in PAGES
    for number, code in enumerate(re.findall(r"```python\n(.*?)```", page.read_text(), re.S))
    if "import pyvista" not in code  # PyVista's VTK cannot be loaded beside ParaView's.
}


@pytest.mark.parametrize("name", SNIPPETS)
def test_a_snippet_runs_and_writes_what_it_names(name, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    families.save(families.collection(8), tmp_path / "shapes")
    exec(SNIPPETS[name], {})
    for file in re.findall(r'SaveData\("(.*?)"', SNIPPETS[name]):
        assert (tmp_path / file).stat().st_size > 100


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_to_files(page):
    for target in re.findall(r"\]\((?!https?://)([^)#]+)", page.read_text()):
        assert (page.parent / target).exists(), target


def test_the_reference_is_what_the_xml_gives():
    written = runpy.run_path(str(ROOT / "docs/write_reference.py"))["reference"]()
    assert (ROOT / "docs/filters.md").read_text() == written, "Run docs/write_reference.py."
