"""PyVista's meshes, with PyPI's VTK."""

import re
from pathlib import Path

import mongekit as mk
import numpy as np
import pytest
from solids import cube_distance, gaussian

pv = pytest.importorskip("pyvista")


def grid(cells, origin=(-1, -1, -1), size=(2, 2, 2)):
    return pv.ImageData(dimensions=[cells + 1] * 3, origin=origin, spacing=np.divide(size, cells))


CUBES = {
    "quads": lambda: pv.Box(),
    "triangles": lambda: pv.Box().triangulate(),
    "strips": lambda: pv.Box(level=2).triangulate().strip(),
    "separate faces": lambda: pv.Cube(x_length=2, y_length=2, z_length=2, clean=False),
    "an image": lambda: grid(3),
    "tetrahedra": lambda: grid(2).triangulate(),
    "a curvilinear grid": lambda: grid(2).cast_to_structured_grid(),
    "a solid with a sheet in it": lambda: grid(2).triangulate() + pv.Plane(),
    "two solids that touch": lambda: pv.MultiBlock(
        [grid(2, (x, -1, -1), (1, 2, 2)).cast_to_unstructured_grid() for x in (-1, 0)]
    ),
}


@pytest.mark.parametrize("kind", CUBES)
def test_any_mesh_of_a_cube_is_that_cube(rng, kind):
    points = rng.uniform(-1.5, 1.5, (200, 3))
    result = mk.surface_distance(pv.PolyData(points), CUBES[kind]())
    np.testing.assert_allclose(result.signed_distance, cube_distance(points), atol=1e-7)


@pytest.mark.filterwarnings("ignore:The sign has no meaning")
@pytest.mark.parametrize("turn", range(4))
def test_a_concave_quad_keeps_its_notch(turn):
    dart = np.array([[0, 0, 0], [9, -1, 0], [7, 0, 0], [9, 1, 0]], float)
    mesh = pv.PolyData(np.roll(dart, turn, axis=0), [4, 0, 1, 2, 3])
    assert mk.surface_distance([[9, 0, 0]], mesh).distance[0] == pytest.approx(2 / 5**0.5)


def test_weights_by_name_and_blocks_as_one_cloud(clouds, rng):
    x, y = clouds
    masses = rng.random(len(x))
    blocks = pv.MultiBlock([pv.PolyData(x[:30]), pv.PolyData(x[30:])])
    blocks[0]["mass"], blocks[1]["mass"] = masses[:30], masses[30:]
    expected = mk.distance(x, y, input_weights=masses).loss
    assert mk.distance(blocks, pv.PolyData(y), input_weights="mass").loss == expected
    with pytest.raises(ValueError, match='"weight" is missing'):
        mk.distance(blocks, y, input_weights="weight")


def test_hidden_cells_are_refused_until_they_are_removed():
    solid = grid(4).cast_to_structured_grid()
    solid.hide_cells(range(32), inplace=True)
    with pytest.raises(ValueError, match="Threshold on vtkGhostType"):
        mk.surface_distance([[0, 0, -1]], solid)
    upper = solid.threshold([0, 0], scalars="vtkGhostType")
    assert mk.surface_distance([[0, 0, -1]], upper).signed_distance[0] == pytest.approx(1)


def test_a_turned_images_displacement_is_in_space():
    images = [pv.ImageData(dimensions=(41, 31, 1), spacing=(2, 2, 2)) for _ in range(2)]
    for image, x in zip(images, (12, 22), strict=True):
        image.direction_matrix = [[0, -1, 0], [1, 0, 0], [0, 0, 1]]
        image.cell_data["rho"] = gaussian((40, 30), [x, 15], 3).ravel(order="F")
    result = mk.field_transport(*images)
    np.testing.assert_allclose(result.displacement[12, 15, 0], [0, 20, 0], atol=0.05)
    with pytest.raises(ValueError, match="share one grid"):
        mk.field_transport(images[0], images[1].translate([1, 0, 0]))


@pytest.mark.filterwarnings("error::mongekit.MongeKitWarning")
def test_the_readmes_example():
    readme = (Path(__file__).resolve().parents[2] / "README.md").read_text()
    names = {}
    exec(re.search(r"```python\n(.*?)```", readme, re.S)[1], names)
    assert np.abs(names["deviation"].signed_distance).max() < 0.01
