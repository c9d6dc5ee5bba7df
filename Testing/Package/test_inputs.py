"""Arrays as people hold them, and quick refusals that name the cause."""

import mongekit as mk
import numpy as np
import pytest
from solids import cube

FORMS = {
    "lists": np.ndarray.tolist,
    "by columns": np.asfortranarray,
    "strided": lambda x: np.repeat(x, 2, axis=1)[:, ::2],
    "reversed twice": lambda x: x[::-1].copy()[::-1],
    "big-endian": lambda x: x.astype(">f8"),
    "single": np.float32,
    "bytes": np.uint8,
    "objects": lambda x: x.astype(object),
    "read-only": lambda x: np.broadcast_to(x, x.shape),
    "nothing masked": np.ma.array,
}


@pytest.mark.parametrize("form", FORMS)
def test_any_layout_and_type_gives_the_same_bits(rng, form):
    x, y = rng.integers(0, 200, (2, 50, 3)).astype(float)
    given = mk.distance(FORMS[form](x), FORMS[form](y))
    np.testing.assert_array_equal(given.velocity, mk.distance(x, y).velocity)


@pytest.mark.parametrize("hide", [np.ma.masked_invalid, np.asarray])
def test_invalid_points_are_refused_until_they_are_skipped(clouds, hide):
    x, y = clouds
    holed = np.insert(x, [3, 9], np.nan, axis=0)
    with pytest.raises(ValueError, match="2 of 72 .* point 3.* skip_invalid_points"):
        mk.distance(hide(holed), y)
    result = mk.distance(hide(holed), y, skip_invalid_points=True)
    expected = np.insert(mk.distance(x, y).velocity, [3, 9], np.nan, axis=0)
    np.testing.assert_array_equal(result.velocity, expected)
    plan = mk.transport_plan(holed, holed + 1, mk.ExactTransport(), skip_invalid_points=True)
    assert plan.input_id.tolist() == plan.target_id.tolist() == sorted({*range(72)} - {3, 10})


def test_a_pair_with_an_invalid_end_is_dropped(clouds):
    x, y = clouds[0].copy(), clouds[0] + [0, 0, 2]
    x[0] = y[5] = np.nan
    result = mk.distance(x, y, mk.Paired(), skip_invalid_points=True)
    assert result.loss == pytest.approx(2)
    assert np.flatnonzero(np.isnan(result.velocity[:, 0])).tolist() == [0, 5]


def test_floats_far_from_the_origin_are_warned_of(clouds):
    with pytest.warns(mk.MongeKitWarning, match="single-precision"):
        mk.distance(np.float32(clouds[0] + 5e6), clouds[1] + 5e6)


def test_weights_by_area_are_the_corners_shares():
    corners = np.array([[0, 0], [3, 0], [0, 1], [-1, 0]])
    faces = [[0, 1, 2], [0, 2, 3]]
    weighted = mk.distance((corners, faces), (2 * corners, faces), mk.Paired(), weight_by_area=True)
    assert weighted.loss == pytest.approx((9 * 1.5 + 1 * 2 + 1 * 0.5) / 6 / 2)


X = np.random.default_rng(1).random((20, 3))
REFUSALS = {
    "empty": lambda: mk.distance(X[:0], X),
    r"shape \(n, d\)": lambda: mk.distance(X[None], X),
    "real numbers": lambda: mk.distance(X * 1j, X),
    "Target must be an array": lambda: mk.distance(X, "scan.ply"),
    "3 coordinates a point and Target has 2": lambda: mk.distance(X, X[:, :2]),
    "weights of Input must have 20": lambda: mk.distance(X, X, input_weights=[1, 2]),
    "negative": lambda: mk.distance(X, X, target_weights=-np.ones(20)),
    "Blur must be positive": lambda: mk.distance(X, X, mk.Sinkhorn(blur=-1)),
    "blur must be a number": lambda: mk.distance(X, X, mk.Sinkhorn(blur="0.1")),
    "whole number": lambda: mk.distance(X, X, mk.Sinkhorn(maximum_iterations=1e99)),
    "loss must be such as": lambda: mk.distance(X, X, "sinkhorn"),
    "lengths must be one of": lambda: mk.distance(X, X, lengths="metres"),
    "number_of_threads": lambda: mk.distance(X, X, number_of_threads=-1),
    "registration only": lambda: mk.distance(X, X, mk.Automatic()),
    "no surface cells": lambda: mk.distance(X, X, weight_by_area=True),
    "cannot drive a flow": lambda: mk.gradient_flow(X, X, mk.Hausdorff()),
    "time_step": lambda: mk.gradient_flow(X, X, time_step=0),
    "no transport plan": lambda: mk.transport_plan(X, X, mk.Chamfer()),
    "carry": lambda: mk.transport_plan(X, X, carry={"a": [1]}),
    "no members": lambda: mk.barycenter([]),
    "from 0 to 7, but one is 8": lambda: mk.surface_distance(X, (cube()[0], cube()[1] + 1)),
    "must be triangles": lambda: mk.surface_distance(X, (X, [[0, 1, 2, 3]])),
    "faces": lambda: mk.surface_distance(X, X),
    "must be positions": lambda: mk.register(np.hstack([X, X]), np.hstack([X, X])),
    "input_landmarks has 3": lambda: mk.register(X, X, input_landmarks=X[:3]),
    "one shape": lambda: mk.field_transport(X, X.T),
    "NaN": lambda: mk.field_transport(X, X * np.nan),
    "background": lambda: mk.field_transport(X, X - 0.5),
    "mass of Target": lambda: mk.field_transport(X, 0 * X),
    "spacing": lambda: mk.field_transport(X, X, spacing=[1, 0]),
    "Coarsen": lambda: mk.field_transport(*np.broadcast_to(1.0, (2, 3000, 3000, 3000))),
    "table_values": lambda: mk.diffusion_map(X[:3]),
    "mongekit.Bundle": lambda: mk.horizontal_diffusion_map(X),
    "fibers need": lambda: mk.Bundle.from_maps([2, 3], np.ones((2, 2)), {(0, 1): np.eye(2)}),
    "distance is nan": lambda: mk.Bundle.from_maps([1, 1], [[0, np.nan]] * 2, {(0, 1): [0]}),
    "no links": lambda: mk.horizontal_diffusion_map(mk.Bundle.from_maps([X, X], np.eye(2), {})),
    "LeftFemur is no shape": lambda: mk.match_shapes({"LeftFemur": 0 * X, "b": X, "c": X}),
}


@pytest.mark.parametrize("cause", REFUSALS)
def test_bad_input_is_a_value_error_that_names_the_cause(cause):
    with pytest.raises(ValueError, match=cause):
        REFUSALS[cause]()


def test_a_misspelt_option_is_not_ignored():
    with pytest.raises(TypeError, match="blurr"):
        mk.distance(X, X, blurr=1)
