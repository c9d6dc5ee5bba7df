import copy
import subprocess
import sys

import mongekit as mk
import numpy as np
import pytest
from reference import losses as dense
from solids import torus

torch = pytest.importorskip("torch")
from mongekit.torch import Distance, SamplesLoss, distance  # noqa: E402


def tensors(rng, *shapes, grad=True):
    return [torch.tensor(rng.random(shape), requires_grad=grad) for shape in shapes]


@pytest.mark.parametrize(
    "loss",
    [
        mk.Sinkhorn(),
        mk.Sinkhorn(blur=0.2, reach=0.5),
        mk.ExactTransport(),
        mk.Paired(),
        mk.Chamfer(),
        mk.GaussianKernel(0.3),
        mk.ExponentialKernel(),
        mk.Energy(),
    ],
    ids=repr,
)
def test_gradcheck_in_both_clouds(rng, loss):
    x, y = tensors(rng, (7, 2), (7, 2))
    a, b = tensors(rng, 7, 7, grad=False)
    module = Distance(loss, lengths="absolute")
    assert torch.autograd.gradcheck(lambda x, y: module(x, y, a, b), (x, y))


@pytest.mark.parametrize(
    "loss", [mk.Sinkhorn(), mk.ClosestPoint(), mk.GaussianMixture(), mk.Energy()], ids=repr
)
def test_gradcheck_with_relative_lengths(rng, loss):
    x, y = (3 * points for points in tensors(rng, (8, 3), (11, 3)))
    assert torch.autograd.gradcheck(lambda x: distance(x, y.detach(), loss), x)
    assert distance(x, y.detach(), loss).item() == pytest.approx(
        mk.distance(x.detach(), y.detach(), loss).loss, rel=1e-3
    )
    with pytest.raises(ValueError, match="absolute|no gradient in the target"):
        distance(x, y, loss)


@pytest.mark.parametrize("loss", [mk.Surface(), mk.Varifold(scale=1)], ids=repr)
def test_gradcheck_on_meshes(rng, loss):
    vertices, faces = torus(4, 3)
    x = torch.tensor(vertices + 0.1 * rng.random(vertices.shape), requires_grad=True)
    target = torch.tensor(torus(6, 4)[0]), torus(6, 4)[1]
    assert torch.autograd.gradcheck(lambda x: distance((x, faces), target, loss), x)


@pytest.mark.parametrize(
    "arguments, formula, power",
    [
        (dict(blur=0.2), lambda *m: dense.sinkhorn(*m, 0.2), 1),
        (dict(loss="gaussian", blur=0.3), lambda *m: dense.gaussian_kernel(*m, 0.3), 2),
        (dict(loss="laplacian", blur=0.3), lambda *m: dense.exponential_kernel(*m, 0.3, 0), 2),
        (dict(loss="energy"), lambda *m: dense.energy(*m, 1, 0), 2),
    ],
)
def test_samples_loss_of_a_weighted_batch(rng, arguments, formula, power):
    x, y = tensors(rng, (2, 6, 2), (2, 5, 2))
    a, b = (3 * w / w.sum(1, keepdim=True) for w in tensors(rng, (2, 6), (2, 5), grad=False))
    loss = SamplesLoss(**arguments, scaling=0.9, backend="online")
    for k, value in enumerate(loss(a, x, b, y).tolist()):
        expected = formula(*(t[k].detach().numpy() for t in (x, y, a / 3, b / 3)))[0]
        assert value == pytest.approx(3**power * expected, rel=1e-6)
    assert torch.autograd.gradcheck(lambda x, y: loss(a, x, b, y), (x, y))
    with pytest.raises(ValueError, match="one mass"):
        loss(a, x, 2 * b, y)


def test_with_a_reach_the_masses_count_as_they_are(rng):
    x, y, a, b = tensors(rng, (6, 2), (9, 2), 6, 9, grad=False)
    loss = SamplesLoss(blur=0.2, reach=0.4)
    for given, masses in ((a, x, b, y), (a, b)), ((x, y), (0 * a + 1 / 6, 0 * b + 1 / 9)):
        expected = dense.sinkhorn_unbalanced(*(t.numpy() for t in (x, y, *masses)), 0.2, 0.4)[0]
        assert loss(*given).item() == pytest.approx(expected, rel=1e-6)


def test_the_tutorials_flow_in_floats_reaches_its_target(rng):
    y = torch.tensor(rng.random((300, 2)), dtype=torch.float32)
    x = (y + torch.tensor([2.0, 0])).requires_grad_()
    loss = SamplesLoss("sinkhorn", p=2, blur=0.01)
    for _ in range(20):
        value = loss(x, y)
        [gradient] = torch.autograd.grad(value, [x])
        x.data -= 0.05 * len(x) * gradient
    assert value.dtype == gradient.dtype == torch.float32
    np.testing.assert_allclose((x - y).detach(), [[2 * 0.95**20, 0]] * 300, atol=1e-3)


def test_a_target_that_changes_in_place_is_noticed(rng):
    x, y = tensors(rng, (20, 3), (20, 3), grad=False)
    loss = SamplesLoss()
    x[:, 2] = y[:, 2] = 0
    assert loss(x, y) > 0
    y.copy_(x)
    x[:, 2] += 2
    assert loss(x, y).item() == pytest.approx(2)
    x[:, 2] += 1
    assert loss(x, y).item() == copy.deepcopy(loss)(x, y).item() == pytest.approx(4.5)


@pytest.mark.parametrize(
    "argument",
    [{"p": 1}, {"debias": False}, {"potentials": True}, {"cost": abs}, {"kernel": abs}]
    + [{"loss": "hausdorff"}],
)
def test_what_has_no_meaning_here_is_refused_by_name(argument):
    with pytest.raises(ValueError, match=f"does not take {min(argument)}"):
        SamplesLoss(**argument)


def test_a_gradient_that_is_not_there_is_refused(rng):
    x, y, a = tensors(rng, (5, 2), (5, 2), 5)
    with pytest.raises(ValueError, match="weights"):
        SamplesLoss()(a, x, a, y)
    with pytest.raises(ValueError, match="Hausdorff"):
        distance(x, y.detach(), mk.Hausdorff())
    [gradient] = torch.autograd.grad(SamplesLoss()(x, y), x, create_graph=True)
    with pytest.raises(RuntimeError):
        gradient.sum().backward()


def test_a_child_that_imports_it_after_torch_has_used_its_threads():
    code = """
import os, signal, torch
torch.rand(10**6).exp().sum()
if os.fork() == 0:
    signal.alarm(60)
    import mongekit, numpy
    x = numpy.random.rand(5000, 3)
    print(round(mongekit.distance(x, x + 1, number_of_threads=2).loss, 2), flush=True)
    os._exit(0)
os.wait()
"""
    assert subprocess.check_output([sys.executable, "-c", code], text=True) == "1.5\n"
