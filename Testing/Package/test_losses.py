"""Losses, flows, plans and barycenters, against the dense formulas and closed forms."""

import mongekit as mk
import numpy as np
import pytest
from reference import losses as dense

CASES = [
    (mk.Sinkhorn(blur=0.2, tolerance=1e-8), dense.sinkhorn, [0.2]),
    (mk.Sinkhorn(blur=0.2, reach=0.5, tolerance=1e-8), dense.sinkhorn_unbalanced, [0.2, 0.5]),
    (mk.Sinkhorn(blur=0.1, schedule="fixed"), dense.sinkhorn_fixed, [0.1]),
    (mk.ExactTransport(), dense.exact_transport, []),
    (mk.Paired(), dense.paired, []),
    (mk.ClosestPoint(), dense.closest_point, []),
    (mk.Chamfer(), dense.chamfer, []),
    (mk.GaussianMixture(scale=0.3), dense.gaussian_mixture, [0.3]),
    (mk.GaussianKernel(scale=0.3), dense.gaussian_kernel, [0.3]),
    (mk.ExponentialKernel(scale=0.3), dense.exponential_kernel, [0.3]),
    (mk.Energy(scale=2), dense.energy, [2]),
]


@pytest.mark.parametrize("dimension", [1, 2, 3, 7])
@pytest.mark.parametrize("loss, formula, lengths", CASES)
def test_a_loss_and_its_velocity_are_the_formulas(rng, loss, formula, lengths, dimension):
    x, y = rng.random((2, 40, dimension)) + [[[0]], [[0.2]]]
    weighted = not isinstance(loss, mk.ExactTransport)  # Its reference is an assignment.
    a, b = 1 + weighted * rng.random((2, 40))
    result = mk.distance(
        x, y, loss, input_weights=a, target_weights=b, lengths="absolute", precision="double"
    )
    value, velocity = formula(x, y, a / a.sum(), b / b.sum(), *lengths)
    assert result.loss == pytest.approx(value, rel=1e-5)
    np.testing.assert_allclose(result.velocity, velocity, atol=1e-4 * np.abs(velocity).max())


def test_a_shift_costs_half_its_square_and_scalars_are_attributes(clouds):
    x = clouds[0]
    result = mk.distance(x, x + [3, 0, 4], loss=mk.Sinkhorn(blur=0.02))
    assert result.converged and result.device == "CPU"
    assert (result.loss, result.loss_distance) == pytest.approx((12.5, 5), rel=1e-4)
    assert result.details["LossDistance"] == result.loss_distance
    assert "loss_distance" in dir(result) and "velocity: array of shape (70, 3)" in repr(result)
    assert not hasattr(result, "matrix")


def test_nearest_distances_come_with_it_unless_declined(clouds):
    x, y = clouds
    gaps = np.linalg.norm(x[:, None] - y, axis=2)
    result = mk.distance(x, y, mk.Hausdorff())
    assert result.velocity is None
    assert result.loss == pytest.approx(max(gaps.min(0).max(), gaps.min(1).max()))
    np.testing.assert_allclose(result.distance, gaps.min(1))
    assert result.reverse_mean_distance == pytest.approx(gaps.min(0).mean())
    assert mk.distance(x, y, distance_percentile=None).distance is None


def test_a_solve_that_is_cut_short_warns_at_the_callers_line(clouds):
    with pytest.warns(mk.MongeKitWarning, match="maximum_iterations") as heard:
        result = mk.distance(*clouds, mk.Sinkhorn(blur=0.005, maximum_iterations=1))
    assert not result.converged
    assert heard[0].filename == __file__


def test_a_flow_is_eulers_in_any_order_of_asking(clouds):
    x = clouds[0]
    y = x[::-1] + 1
    flow = mk.gradient_flow(x, y, mk.Paired(), time_step=0.25, duration=2, cache_size=0)
    assert flow.times.tolist() == [k / 4 for k in range(9)] and len(list(flow)) == 9
    for frame, step in (flow[-1], 8), (flow.at(0.55), 2), (flow[5], 5):
        np.testing.assert_allclose(frame.points, y + (x - y) * 0.75**step)
        np.testing.assert_allclose(frame.losses, flow[0].loss * 0.75 ** (2 * np.arange(step + 1)))
        np.testing.assert_array_equal(frame.trajectories[-1], frame.points[flow.tracked])
    with pytest.raises(IndexError):
        flow[9]


def test_a_plan_finds_a_permutation_and_carries_arrays(clouds, rng):
    x = clouds[0]
    order = rng.permutation(len(x))
    cargo = {"name": np.array([f"p{k}" for k in order]), "place": x[order], "id": order}
    plan = mk.transport_plan(x, x[order] + 2, mk.ExactTransport(), carry=cargo)
    np.testing.assert_array_equal(order[plan.target_id], plan.input_id)
    np.testing.assert_allclose(plan.at(0.25), x + 0.5)
    np.testing.assert_allclose(plan.carried["place"], x)
    assert plan.carried["id"].tolist() == list(range(len(x)))
    assert plan.carried["name"].tolist() == [f"p{k}" for k in range(len(x))]


def test_an_entropic_plan_has_its_marginals(clouds):
    plan = mk.transport_plan(*clouds, mass_share=1, number_of_sample_lines=50)
    matrix = plan.to_sparse().toarray()
    np.testing.assert_allclose(matrix.sum(0), 1 / 90, rtol=1e-2)
    np.testing.assert_allclose(matrix.sum(1), 1 / 70, rtol=1e-2)
    assert 30 < len(plan.sample) <= 50 < len(plan.mass)
    with pytest.warns(mk.MongeKitWarning, match="maximum_number_of_lines"):
        mk.transport_plan(*clouds, mk.Sinkhorn(blur=0.3), mass_share=1, maximum_number_of_lines=70)


def test_the_barycenter_of_shifted_copies_is_a_shifted_copy(clouds):
    x = clouds[0]
    mean = mk.barycenter([x, x + 4], mk.ExactTransport(), weights=[3, 1])
    assert mean.converged
    np.testing.assert_allclose(mean.points, x + 1, atol=1e-9)
