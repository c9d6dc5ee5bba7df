import mongekit as mk
import numpy as np
import pytest
from reference import diffusion as dense
from scipy import sparse


def spectrum(kernel, count):
    root = np.sqrt(kernel.sum(1))
    return np.linalg.eigvalsh(kernel / root / root[:, None])[::-1][: count + 1]


def test_points_and_their_distances_give_the_dense_map(clouds):
    x = clouds[1]
    distances = np.linalg.norm(x[:, None] - x, axis=2)
    values, coordinates = dense.diffusion_map(np.exp(-(distances**2) / 0.1), 3)
    for given in x, distances:
        result = mk.diffusion_map(given, base_bandwidth=0.1)
        assert result.converged
        np.testing.assert_allclose(result.eigenvalues, values[:4], atol=1e-6)
        np.testing.assert_allclose(
            np.abs(result.diffusion_coordinates), np.abs(coordinates), atol=1e-4
        )


@pytest.mark.parametrize("form", [np.asarray, sparse.csr_matrix, sparse.coo_array])
@pytest.mark.parametrize("both_ways", [False, True])
def test_ones_own_maps_give_the_dense_horizontal_spectrum(rng, form, both_ways):
    sizes = [7, 9, 8, 6, 10]
    firsts = np.cumsum([0, *sizes])
    places = rng.random(len(sizes))
    distances = np.abs(places[:, None] - places)
    kernel, maps = np.eye(firsts[-1]), {}
    for i, j in (0, 1), (2, 1), (2, 3), (3, 4), (0, 4):
        block = rng.random((sizes[i], sizes[j])) * (rng.random((sizes[i], sizes[j])) < 0.5)
        maps[i, j] = form(block)
        if both_ways:
            maps[j, i] = form(block.T)
        rows, columns = slice(*firsts[i : i + 2]), slice(*firsts[j : j + 2])
        kernel[rows, columns] = block * np.exp(-(distances[i, j] ** 2) / 0.3)
        kernel[columns, rows] = kernel[rows, columns].T
    bundle = mk.Bundle.from_maps(sizes, distances, maps)
    with pytest.raises(ValueError, match='kernel to "horizontal"'):
        mk.horizontal_diffusion_map(bundle)
    result = mk.horizontal_diffusion_map(bundle, kernel="horizontal", base_bandwidth=0.3)
    np.testing.assert_allclose(result.eigenvalues, spectrum(kernel, 3), atol=1e-6)
    assert result.base.diffusion_coordinates.shape == (5, 3)


def test_partners_get_the_same_coordinates_however_they_are_numbered(rng):
    line = np.linspace(0, 1, 30)
    orders = [rng.permutation(30) for _ in range(4)]
    maps = {(i, j): np.argsort(orders[j])[orders[i]] for i in range(4) for j in range(i)}
    bundle = mk.Bundle.from_maps([line[order] for order in orders], 1 - np.eye(4), maps)
    first = mk.horizontal_diffusion_map(bundle).diffusion_coordinates[:, 0].reshape(4, 30)
    along = np.array([first[k][np.argsort(order)] for k, order in enumerate(orders)])
    np.testing.assert_allclose(along, along[[0] * 4], atol=1e-5)
    assert abs(np.corrcoef(along[0], np.cos(np.pi * line))[0, 1]) > 0.99


def test_a_built_bundle_links_the_nearest_in_the_fiber():
    base, height = np.repeat(np.arange(5.0), 4), np.tile(np.arange(4.0), 5)
    bundle = mk.build_fiber_bundle(base, height, base_neighbors=1)
    ends = bundle.links.T
    assert len(bundle.links) == 16 and (height[ends[0]] == height[ends[1]]).all()
    assert (np.abs(base[ends[0]] - base[ends[1]]) == bundle.base_distance).all()
