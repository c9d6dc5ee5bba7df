import numpy as np
import pytest
from paraview import simple
from scipy.spatial.transform import Rotation
from support import (
    cloud,
    field,
    output,
    point_array,
    positions,
    produce,
    refusal,
    relative_error,
    warnings,
)

SQUARE = np.array([[0.0, 0, 0], [1, 0, 0], [0, 1, 0], [1, 1, 0]])


def pebble(count, seed, sampling=0):
    """Points on an ellipsoid with bumps and dents."""
    directions = Rotation.random(count, random_state=100 + sampling).apply([1, 0, 0])
    bumps = Rotation.random(14, random_state=seed).apply([1, 0, 0])
    heights = np.random.default_rng(seed).uniform(-0.25, 0.45, 14)
    return (
        directions * (1 + np.exp(9 * (directions @ bumps.T - 1)) @ heights)[:, None] * [1, 0.8, 0.7]
    )


def hills(count, seed, sampling=0):
    places, random = (
        np.random.default_rng(100 + sampling).uniform(-1, 1, (count, 2)),
        np.random.default_rng(seed),
    )
    return np.c_[
        places,
        0.06 * np.sin(2.5 * places @ random.normal(size=(2, 6)) + random.uniform(0, 6, 6)).sum(1),
    ]


def register(x, y, **properties):
    return simple.PointCloudRegistration(Input=cloud(x), Target=cloud(y), **properties)


def matrix(fit):
    return field(output(fit), "Matrix").reshape(4, 4)


def degrees(a, b):
    return np.degrees(Rotation.from_matrix(a[:3, :3] @ b[:3, :3].T).magnitude())


def scans(data, *names):
    return [
        positions(output(simple.OpenDataFile(str(data / "scans" / name)))).astype(float)
        for name in names
    ]


def test_the_bunny_is_found_from_any_pose(data):
    x, y = scans(data, "bunny/bun045.ply", "bunny/bun000.ply")
    turn = [
        [0.8263506, -0.0106004, 0.5630562],
        [0.0041367, 0.9999101, 0.0127537],
        [-0.5631408, -0.0082099, 0.8263202],
    ]
    truth = x @ np.transpose(turn) + [-0.0520211, -0.000383981, -0.0109223]
    for pose in Rotation.random(10, random_state=0):
        result = output(register(pose.apply(x + 0.3), y))
        assert np.sqrt(((positions(result) - truth) ** 2).sum(1).mean()) < 5e-4
        assert field(result, "Overlap") == pytest.approx(0.92, abs=0.03)


@pytest.mark.parametrize("start", ["Search", "As Given"])
def test_the_lidar_pair_is_not_held_by_its_pile_at_the_origin(data, start):
    found = matrix(register(*scans(data, "lidar/source.ply", "lidar/target.ply"), Start=start))
    truth = np.loadtxt(data / "scans/lidar/T_target_source.txt")
    assert degrees(found, truth) < 0.5 and np.linalg.norm(found[:3, 3] - truth[:3, 3]) < 0.05


def test_the_fish_bends_row_onto_row(data):
    x, y = (np.loadtxt(data / f"scans/fish/fish_{name}.txt") for name in ("source", "target"))
    moved = positions(output(register(x, y, Model="Smooth")))
    assert relative_error(moved[:, :2] - x, y - x) < 0.02 and not moved[:, 2].any()


@pytest.mark.parametrize("shape", [pebble, hills])
@pytest.mark.parametrize("seed", [1, 2, 3])
def test_a_partial_overlap_with_outliers(shape, seed):
    random, turn = np.random.default_rng(seed), Rotation.random(random_state=seed)
    parts = []
    for side in (1, -1):
        points = shape(8000, seed, side)
        points = points[side * points[:, 0] < np.quantile(side * points[:, 0], 0.77)]
        parts.append(
            np.r_[points, random.uniform(points.min(0), points.max(0), (len(points) // 20, 3))]
        )
    assert degrees(matrix(register(turn.inv().apply(parts[0]), parts[1])), turn.as_matrix()) < 1


@pytest.mark.parametrize(
    "model, stretch",
    [("Rigid", 1), ("Similarity", 1000), ("Affine", [[3, 0.5, 0], [0, 1.5, 0], [0.4, 0, 2]])],
)
def test_each_linear_model_is_recovered_at_survey_coordinates(model, stretch):
    x, linear = pebble(3000, 1), Rotation.random(random_state=5).as_matrix().dot(stretch)
    result = output(register(x + 5e6, x @ linear.T - 5e6, Model=model))
    assert field(result, "Matrix").reshape(4, 4)[:3, :3] == pytest.approx(
        linear, rel=1e-6, abs=1e-6
    )
    assert point_array(result, "Residual").max() < 1e-5 * np.max(stretch)


@pytest.mark.parametrize("model", ["Rigid", "Similarity", "Affine", "Smooth"])
@pytest.mark.parametrize(
    "loss",
    [
        "Paired",
        "Closest Point",
        "Chamfer",
        "Gaussian Kernel",
        "Exponential Kernel",
        "Energy",
        "Exact Transport",
        "Sinkhorn",
    ],
)
def test_every_loss_closes_a_small_motion(model, loss):
    x = pebble(300, 2)
    y = Rotation.from_rotvec([0.05, -0.04, 0.06]).apply(x) + [0.03, 0, -0.02]
    moved = positions(output(register(x, y, Model=model, Loss=loss, Start="As Given")))
    assert relative_error(moved - x, y - x) < 0.03


def test_a_square_shifts_and_a_paired_half_turn_is_no_reflection():
    for start in ("As Given", "Search"):
        assert matrix(register(SQUARE, SQUARE + [0.1, 0, 0], Start=start))[:3] == pytest.approx(
            np.c_[np.eye(3), [0.1, 0, 0]], abs=1e-9
        )
    box = (2 * SQUARE - [1, 1, 0]) * [2, 1, 1]
    assert matrix(register(box, -box, Loss="Paired")) == pytest.approx(
        np.diag([-1, -1, 1, 1]), abs=1e-9
    )


@pytest.mark.parametrize("model", ["Rigid", "Similarity", "Affine", "Smooth"])
@pytest.mark.parametrize("loss", ["Automatic", "Paired"])
def test_flat_collinear_and_single_points_never_reflect(model, loss):
    turn = Rotation.from_rotvec([0.3, 2, 1])
    for x in (pebble(200, 1) * [1, 1, 0], pebble(200, 1) * [1, 0, 0], SQUARE[:1], SQUARE[[1] * 30]):
        for y in (x * [-1, 1, 1], turn.apply(x) + 2):
            fit = register(x, y, Model=model, Loss=loss)
            warnings(fit)
            assert np.linalg.det(matrix(fit)) > 0 and np.isfinite(positions(output(fit))).all()
        assert point_array(output(fit), "Residual").max() < 1e-3


def test_a_smooth_warp_is_followed_by_the_whole_mesh_and_its_normals():
    def warp(x):
        return x + 0.1 * np.sin(2 * x[:, [1, 2, 0]] + [0, 1, 2])

    x, ball = pebble(100_000, 1), simple.Sphere(Radius=0.8, ThetaResolution=80, PhiResolution=80)
    fit = register(x, warp(x)[::-1], Model="Smooth", ApplyTo=ball)
    assert relative_error(positions(output(fit)) - x, warp(x) - x) < 0.1
    normals = point_array(output(fit, 1), "Normals")
    fresh = simple.GenerateSurfaceNormals(Input=produce(output(fit, 1)), Splitting=0)
    assert (normals * point_array(output(fresh), "Normals")).sum(1).min() > 0.995


def test_a_smooth_map_does_not_fold_where_the_pairs_would():
    grid = np.stack(np.meshgrid(*[np.linspace(0, 1, 40)] * 2), -1)
    x = grid.reshape(-1, 2)
    y = x + [[0.45, 0]] * np.exp(-((x - 0.5) ** 2).sum(1, keepdims=True) / 0.02)
    fit = register(x, y, Model="Smooth", Loss="Paired", Width=0.15, RejectOutliers=False)
    warnings(fit)
    moved = positions(output(fit))[:, :2].reshape(grid.shape)
    assert np.linalg.det(np.stack(np.gradient(y.reshape(grid.shape), axis=(1, 0)), -1)).min() < 0
    assert np.linalg.det(np.stack(np.gradient(moved, axis=(1, 0)), -1)).min() > 0
    assert relative_error(moved.reshape(-1, 2) - x, y - x) < 0.5


def test_the_iterations_play_from_the_input_to_the_result():
    x = pebble(1000, 3)
    y = Rotation.from_rotvec([0.3, 0, 0.2]).apply(x)
    fit = register(x, y, Start="As Given", NumberOfFrames=11)
    assert list(fit.TimestepValues) == pytest.approx(np.linspace(0, 1, 11))
    last, first, early = (positions(output(fit, time=time)) for time in (1, 0, 0.2))
    assert first == pytest.approx(x) and last == pytest.approx(y, abs=1e-6)
    assert 1e-6 < relative_error(early, y) < relative_error(x, y)


def test_a_poor_fit_is_warned_of_and_threads_change_no_bit():
    fits = [register(pebble(5000, 1), 3 * hills(5000, 1), NumberOfThreads=n) for n in (1, 3)]
    assert all("fit is poor" in warnings(fit) for fit in fits)
    assert np.array_equal(*map(matrix, fits))
    assert "Paired" in refusal(register(SQUARE, SQUARE[:3], Loss="Paired"))
