import numpy as np
import pytest
from paraview import simple
from PIL import Image
from support import output, point_array, positions, refusal

COUNT = 20000


def sample(source, **properties):
    return output(simple.SampleDensity(Input=source, NumberOfPoints=COUNT, **properties))


def drawing():
    """80 by 40 pixels, with a black square at the top left and one half as dark at the right."""
    gray = np.full((40, 80), 255, np.uint8)
    gray[:16, :16], gray[24:, 64:] = 0, 128
    return gray


def on_transparent(gray):
    return Image.fromarray(np.dstack([np.zeros((40, 80, 3), np.uint8), 255 - gray]))


SAVED = {
    "gray.png": Image.fromarray,
    "rgb.png": lambda gray: Image.fromarray(gray).convert("RGB"),
    "palette.png": lambda gray: Image.fromarray(gray).convert("RGB").quantize(3),
    "deep.png": lambda gray: Image.fromarray(gray.astype(np.uint16) * 257),
    "ink.png": on_transparent,
    "gray ink.png": lambda gray: on_transparent(gray).convert("LA"),
    "photo.jpg": lambda gray: Image.fromarray(gray).convert("RGB"),
}


@pytest.mark.parametrize("name", SAVED)
@pytest.mark.parametrize("any_reader", [False, True])
def test_dark_is_dense_however_a_picture_is_saved(tmp_path, name, any_reader):
    path = str(tmp_path / name)
    SAVED[name](drawing()).save(path)
    reader = simple.PNGSeriesReader if name.endswith("png") else simple.JPEGSeriesReader
    source = simple.OpenDataFile(path) if any_reader else reader(FileNames=[path])
    x, y, z = positions(sample(source)).T
    if "GDAL" in source.GetXMLName():
        y = 0.5 - y  # That reader shows a picture upside down.
    black, gray = (x < 0.2) & (y > 0.3), (x > 0.8) & (y < 0.2)
    assert black.mean() == pytest.approx(2 / 3, abs=0.015)
    assert gray.mean() == pytest.approx(1 / 3, abs=0.015)
    assert [x.min(), x.max(), y.min(), y.max()] == pytest.approx([0, 1, 0, 0.5], abs=1e-3)
    assert not z.any()


def test_a_blank_picture_is_refused(tmp_path):
    Image.new("RGB", (8, 8), "white").save(tmp_path / "blank.png")
    reader = simple.PNGSeriesReader(FileNames=[str(tmp_path / "blank.png")])
    assert "blank" in refusal(simple.SampleDensity(Input=reader))


def test_a_surface_is_sampled_by_area_and_carries_its_arrays():
    result = sample(simple.Sphere(Radius=1, ThetaResolution=60, PhiResolution=60))
    assert (positions(result) ** 2).mean(0) == pytest.approx(1 / 3, abs=0.01)
    assert point_array(result, "Normals") == pytest.approx(positions(result), abs=1e-6)
    assert result.GetNumberOfVerts() == COUNT


@pytest.mark.parametrize("tetrahedra", [False, True])
def test_a_volume_is_sampled_by_its_scalar(tetrahedra):
    ramp = simple.Calculator(
        Input=simple.Wavelet(WholeExtent=[0, 2, 0, 1, 0, 1]), Function="coordsX"
    )
    if tetrahedra:
        result = sample(simple.Tetrahedralize(Input=ramp), Density=["POINTS", "Result"])
    else:
        result = sample(ramp)
    assert positions(result).mean(0) == pytest.approx([4 / 3, 0.5, 0.5], abs=0.01)


def test_a_negative_density_is_refused():
    ramp = simple.Calculator(Input=simple.Wavelet(), Function="coordsX")
    assert "not negative" in refusal(simple.SampleDensity(Input=ramp))


def test_the_seed_decides_the_points():
    first, again, other = (positions(sample(simple.Sphere(), Seed=s)) for s in (1, 1, 2))
    assert np.array_equal(first, again)
    assert not np.array_equal(first, other)
