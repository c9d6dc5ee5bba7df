"""The losses as dense float64 formulas: slow, plain, and the meaning of "right".

Each takes points x (N, D), y (M, D) and weights a (N,), b (M,) that sum to 1, and
returns (loss, velocity), where velocity[i] = -(d loss / d x[i]) / a[i]. Weights here are positive.
Run this file to check every velocity against finite differences.
"""

import numpy as np
from scipy.optimize import linprog
from scipy.sparse import eye, kron, vstack
from scipy.spatial.distance import cdist
from scipy.special import logsumexp, softmax


def uniform(points):
    return np.full(len(points), 1.0 / len(points))


def half_squared(x, y):
    return cdist(x, y, "sqeuclidean") / 2


def paired(x, y, a, b):
    return a @ ((x - y) ** 2).sum(1) / 2, y - x


def closest_point(x, y, a, b):
    return paired(x, y[half_squared(x, y).argmin(1)], a, a)


def chamfer(x, y, a, b):
    forward, velocity = closest_point(x, y, a, b)
    nearest = half_squared(x, y).argmin(0)
    backward, _ = paired(y, x[nearest], b, b)
    np.add.at(velocity, nearest, (b / a[nearest])[:, None] * (y - x[nearest]))
    return (forward + backward) / 2, velocity / 2


def hausdorff(x, y, a, b):
    distances = cdist(x, y)
    return max(distances.min(0).max(), distances.min(1).max()), None


def gaussian_mixture(x, y, a, b, scale):
    log_terms = np.log(b) - half_squared(x, y) / scale**2
    return -(scale**2) * a @ logsumexp(log_terms, 1), softmax(log_terms, 1) @ y - x


def _kernel_norm(x, y, a, b, scale, profile):
    """profile(s) gives k and dk/ds at s = |x - y|^2 / scale^2."""
    points, charges = np.vstack([x, y]), np.concatenate([a, -b])
    k, slope = profile(cdist(points, points, "sqeuclidean") / scale**2)
    pull = slope[: len(x)] * charges * 2 / scale**2
    return charges @ k @ charges / 2, pull @ points - pull.sum(1)[:, None] * x


def _half_inverse(r):
    """1 / 2r, except that coincident points exert no force."""
    return np.divide(0.5, r, out=np.zeros_like(r), where=r > 0)


def gaussian_kernel(x, y, a, b, scale):
    def profile(s):
        return np.exp(-s / 2), -np.exp(-s / 2) / 2

    return _kernel_norm(x, y, a, b, scale, profile)


def exponential_kernel(x, y, a, b, scale, smoothing=1e-5):
    def profile(s):
        r = np.sqrt(s + smoothing)
        return np.exp(-r), -np.exp(-r) * _half_inverse(r)

    return _kernel_norm(x, y, a, b, scale, profile)


def energy(x, y, a, b, scale, smoothing=1e-5):
    def profile(s):
        r = np.sqrt(s + smoothing)
        return -r, -_half_inverse(r)

    return _kernel_norm(x, y, a, b, scale, profile)


def exact_transport(x, y, a, b):
    n, m = len(x), len(y)
    marginals = vstack([kron(eye(n), np.ones((1, m))), kron(np.ones((1, n)), eye(m))])
    best = linprog(half_squared(x, y).ravel(), A_eq=marginals, b_eq=np.concatenate([a, b]))
    return best.fun, best.x.reshape(n, m) @ y / a[:, None] - x


def _softmin(eps, cost, weights, potential):
    return -eps * logsumexp(np.log(weights) + (potential - cost) / eps, 1)


def _debiased(x, y, a, b, eps, f, g, fx, gy):
    """Loss and velocity after one last update of the four potentials."""
    xy, xx, yy = half_squared(x, y), half_squared(x, x), half_squared(y, y)
    loss = a @ (_softmin(eps, xy, b, g) - _softmin(eps, xx, a, fx))
    loss += b @ (_softmin(eps, xy.T, a, f) - _softmin(eps, yy, b, gy))
    onto_y = softmax(np.log(b) + (g - xy) / eps, 1) @ y
    onto_x = softmax(np.log(a) + (fx - xx) / eps, 1) @ x
    return loss, onto_y - onto_x


def _averaged_steps(cost, a, b, scales):
    f = _softmin(scales[0] ** 2, cost, b, 0.0)
    g = _softmin(scales[0] ** 2, cost.T, a, 0.0)
    for eps in scales**2:
        f, g = (f + _softmin(eps, cost, b, g)) / 2, (g + _softmin(eps, cost.T, a, f)) / 2
    return f, g


def sinkhorn_fixed(x, y, a, b, blur, iterations=20, start=1.0):
    """The tutorial's schedule: a set number of steps, converged or not."""
    scales = np.geomspace(start, blur, iterations)
    f, g = _averaged_steps(half_squared(x, y), a, b, scales)
    fx, _ = _averaged_steps(half_squared(x, x), a, a, scales)
    gy, _ = _averaged_steps(half_squared(y, y), b, b, scales)
    return _debiased(x, y, a, b, blur**2, f, g, fx, gy)


def converged_potentials(cost, a, b, blur, tolerance=1e-10):
    """Damped Newton steps on the semi-dual, down a ladder of blurs."""
    g = np.zeros(len(b))
    top = max(np.sqrt(2 * cost.max()), blur)
    for eps in np.geomspace(top, blur, 2 + int(2 * np.log2(top / blur))) ** 2:
        for _ in range(500):
            g = _softmin(eps, cost.T, a, _softmin(eps, cost, b, g))
            rows = softmax(np.log(b) + (g - cost) / eps, 1)
            arrived = a @ rows
            error = np.abs(b - arrived).sum()
            if error < (tolerance if np.isclose(eps, blur**2, atol=0) else 1e-3):
                break
            hessian = np.diag(arrived + (1e-2 * error + 1e-12) * b) - rows.T @ (a[:, None] * rows)
            step = eps * np.linalg.solve(hessian, b - arrived)
            before = a @ _softmin(eps, cost, b, g) + b @ g
            while a @ _softmin(eps, cost, b, g + step) + b @ (g + step) < before - 1e-14 * top**2:
                step /= 2
            g = g + step
        else:
            raise RuntimeError(f"no convergence at blur {np.sqrt(eps):g}: error {error:g}")
    return _softmin(blur**2, cost, b, g), g


def _self_potential(cost, a, blur):
    return _averaged_steps(cost, a, a, np.full(50, blur))[0]


def sinkhorn(x, y, a, b, blur):
    """The debiased Sinkhorn divergence itself, with cost |x - y|^2 / 2 and eps = blur^2."""
    f, g = converged_potentials(half_squared(x, y), a, b, blur)
    fx = _self_potential(half_squared(x, x), a, blur)
    gy = _self_potential(half_squared(y, y), b, blur)
    return _debiased(x, y, a, b, blur**2, f, g, fx, gy)


def _unbalanced_transport(x, y, a, b, eps, rho):
    """The dual value, and each point's pull towards its partners per unit of its weight."""
    cost, damping, g = half_squared(x, y), rho / (rho + eps), np.zeros(len(y))
    for _ in range(int(20 / (1 - damping))):
        f = damping * _softmin(eps, cost, b, g)
        g = damping * _softmin(eps, cost.T, a, f)
    rows = b * np.exp((f[:, None] + g - cost) / eps)
    value = -rho * (a @ np.expm1(-f / rho) + b @ np.expm1(-g / rho))
    return value - eps * (a @ rows.sum(1) - a.sum() * b.sum()), rows @ y - rows.sum(1)[:, None] * x


def sinkhorn_unbalanced(x, y, a, b, blur, reach):
    """Marginals held by reach^2 times a Kullback-Leibler penalty. The masses may differ."""
    eps, rho = blur**2, reach**2
    across, onto_y = _unbalanced_transport(x, y, a, b, eps, rho)
    within_x, onto_x = _unbalanced_transport(x, x, a, a, eps, rho)
    within_y, _ = _unbalanced_transport(y, y, b, b, eps, rho)
    return across - (within_x + within_y) / 2 + eps / 2 * (a.sum() - b.sum()) ** 2, onto_y - onto_x


def flow(x, y, a, b, loss, time_step=0.05, steps=100):
    """Positions at steps 0 .. steps of the explicit Euler flow."""
    positions = [x]
    for _ in range(steps):
        positions.append(positions[-1] + time_step * loss(positions[-1], y, a, b)[1])
    return positions


def _check_velocities():
    rng = np.random.default_rng(0)
    x, y, direction = rng.random((30, 3)), rng.random((30, 3)) + 0.3, rng.normal(size=(30, 3))
    a, b = rng.dirichlet(np.full(30, 5.0), 2)
    cases = [(loss, ()) for loss in (paired, closest_point, chamfer, exact_transport)]
    cases += [
        (loss, (0.2,)) for loss in (gaussian_mixture, gaussian_kernel, exponential_kernel, energy)
    ]
    cases += [(sinkhorn, (0.2,)), (sinkhorn, (0.02,)), (sinkhorn_unbalanced, (0.2, 0.5))]
    for loss, options in cases:
        ahead, behind = (loss(x + h * direction, y, a, b, *options)[0] for h in (1e-6, -1e-6))
        claimed = -(a[:, None] * loss(x, y, a, b, *options)[1] * direction).sum()
        error = abs((ahead - behind) / 2e-6 / claimed - 1)
        print(f"{loss.__name__:20} {error:.1e}")
        assert error < 1e-5


if __name__ == "__main__":
    _check_velocities()
