"""Includes point one way: between files, between folders, and from the VTK layer to Core."""

import collections
import graphlib
import re
from pathlib import Path

import pytest

FILTERS = Path(__file__).resolve().parents[2] / "Filters"
INCLUDE = re.compile(r'^[ \t]*#[ \t]*include[ \t]*["<]([^">]+)[">]', re.M)


def includes(layer):
    """For each source under a folder, the names that it includes."""
    sources = [path for path in sorted(layer.rglob("*")) if path.suffix in (".h", ".cxx", ".cu")]
    assert sources, layer
    return {path: INCLUDE.findall(path.read_text(encoding="utf-8")) for path in sources}


def file_graph(layer):
    """What each source includes of its own layer, found beside it, from the root, or by name."""
    named = includes(layer)

    def find(source, name):
        places = [(folder / name).resolve() for folder in (source.parent, layer)]
        # The installed headers of a subfolder are included without it.
        places += [path for path in named if path.name == name and name.startswith("vtk")]
        return [path.relative_to(layer) for path in places if path in named][:1]

    return {
        source.relative_to(layer): {path for name in names for path in find(source, name)}
        for source, names in named.items()
    }


def folder_graph(layer):
    """The same between the layer's top folders. Its own files count as the folder "."."""

    def folder(path):
        return path.parts[0] if len(path.parts) > 1 else "."

    graph = {}
    for source, used in file_graph(layer).items():
        graph.setdefault(folder(source), set()).update({*map(folder, used)} - {folder(source)})
    return graph


def cycle(graph):
    """The names along one cycle, or none."""
    try:
        graphlib.TopologicalSorter(graph).prepare()
    except graphlib.CycleError as error:
        return [str(node) for node in error.args[1][:0:-1]]
    return []


def uses_of_vtk(filters):
    """Core's includes of VTK's own headers, and of those of the VTK layer."""
    core, layer = filters / "Core", filters / "VTK"
    return [
        f"{source.relative_to(core)}: {name}"
        for source, names in includes(core).items()
        for name in names
        if re.search(r"(^|/)vtk", name, re.I)
        or ((layer / name).is_file() and not (core / name).is_file())
    ]


def plant(root, sources):
    for name, used in sources.items():
        (root / name).parent.mkdir(parents=True, exist_ok=True)
        (root / name).write_text("".join(f"#include {header}\n" for header in used))
    return root.resolve()


@pytest.mark.parametrize("layer", ["Core", "VTK"])
@pytest.mark.parametrize("graph_of", [file_graph, folder_graph])
def test_includes_form_no_cycle(layer, graph_of):
    graph = graph_of(FILTERS / layer)
    assert any(graph.values())
    assert cycle(graph) == []


def test_core_includes_nothing_of_vtk():
    assert uses_of_vtk(FILTERS) == []


def test_no_two_headers_define_one_type():
    # The linker would keep one of their destructors, and say nothing.
    definition = re.compile(r"^(?:class|struct) (\w+)(?: final)?(?: :.*)?\n\{", re.M)
    names = collections.Counter()
    for header in FILTERS.rglob("*.h"):
        text = header.read_text(encoding="utf-8")
        space = tuple(re.findall(r"^namespace (monge\S*)", text, re.M)[-1:])
        names.update((space, name) for name in definition.findall(text))
    assert len(names) > 100
    assert [name for name, count in names.items() if count > 1] == []


def test_a_planted_cycle_of_files_is_found(tmp_path):
    tree = plant(tmp_path, {"A/a.h": ['"b.h"'], "A/b.h": ['"A/c.h"'], "A/c.h": ['"../A/a.h"']})
    assert sorted(cycle(file_graph(tree))) == ["A/a.h", "A/b.h", "A/c.h"]
    assert cycle(folder_graph(tree)) == []


def test_a_planted_cycle_of_folders_is_found_though_the_files_have_none(tmp_path):
    tree = plant(
        tmp_path, {"A/a.h": ["<vector>"], "A/Deep/a.cxx": ['"B/b.h"'], "B/b.h": ['"A/a.h"']}
    )
    assert cycle(file_graph(tree)) == []
    assert sorted(cycle(folder_graph(tree))) == ["A", "B"]


def test_planted_uses_of_vtk_are_found(tmp_path):
    used = ["<vtkPoints.h>", '"Convert/ToVtk.h"', '"../../VTK/Convert/ToVtk.h"']
    tree = plant(tmp_path, {"Core/A/a.h": [*used, "<vector>"], "VTK/Convert/ToVtk.h": []})
    assert uses_of_vtk(tree) == [f"A/a.h: {name[1:-1]}" for name in used]
