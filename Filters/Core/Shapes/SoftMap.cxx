// SPDX-License-Identifier: BSD-3-Clause
#include "Shapes/SoftMap.h"

#include "Transport/Entropic/KernelSolver.h"

#include <algorithm>

namespace monge
{
namespace
{
/// In squared radii, at the cost |x - y|^2. Marginals are soft: a cusp should go to a cusp even if
/// the areas around the two differ.
constexpr double SquaredReach = 0.225;
constexpr int MaximumIterations = 5000;
/// Links under this share of a sample's strongest are dropped.
constexpr double Faint = 0.1;

/// The samples in a space where half the squared distance is the cost of a ShapeMatchJob.
Measure Embed(const ShapeSamples& samples, const Matrix3& rotation)
{
  Measure embedded{ Points(samples.Sites.Size(), 12), samples.Sites.Weights };
  for (std::size_t i = 0; i < embedded.Size(); ++i)
  {
    const Matrix3 v = samples.Vectors(i, rotation);
    const Vector3 n = v.col(2);
    Eigen::Map<Eigen::Matrix<double, 12, 1>> row(embedded.Positions[i]);
    row << v.col(0), v.col(1), n.cwiseAbs2(),
      M_SQRT2 * Vector3(n[0] * n[1], n[1] * n[2], n[2] * n[0]);
    row *= M_SQRT2;
  }
  return embedded;
}

/// Each row's strong entries, and each column's strongest.
std::vector<Link> StrongLinks(
  const std::vector<PlanEntry>& plan, const std::vector<double>& a, const std::vector<double>& b)
{
  std::vector<double> floors(a.size());
  std::vector<double> strongest(b.size());
  for (const auto& [i, j, mass] : plan)
  {
    floors[i] = std::max(floors[i], Faint * mass);
    strongest[j] = std::max(strongest[j], mass);
  }
  std::vector<Link> links;
  std::vector<double> kept(a.size());
  for (const auto& [i, j, mass] : plan)
  {
    if (mass > 0 && mass >= std::min(floors[i], strongest[j]))
    {
      links.push_back({ i, j, mass, 0 });
      kept[i] += mass;
    }
  }
  std::ranges::sort(links, {}, [](const Link& link) { return std::pair(link.To, link.From); });
  for (Link& link : links)
  {
    link.Weight *= std::sqrt(a[link.From] / b[link.To]) / kept[link.From];
  }
  return links;
}
}

SoftMap SolveSoftMap(
  const PosedPair& fine, const PosedPair& coarse, const double* potential, double tolerance)
{
  Context serial(1); // Each thread has a pair of its own.
  const std::unique_ptr<Backend> cpu = MakeCpuBackend(serial);
  const Measure x = Embed(fine.First, fine.Rotation);
  const Measure y = Embed(fine.Second, Matrix3::Identity());
  const auto settingsOf = [](const PosedPair& pair) -> Regularization
  { return { .Epsilon = pair.SquaredBlur, .Softness = 1 / SquaredReach, .Single = true }; };
  const Sites rows(*cpu, x);
  const Sites columns(*cpu, y);
  const std::vector<double> start(potential, potential + coarse.Second.Sites.Size());
  Vector g;
  if (coarse.SquaredBlur == fine.SquaredBlur)
  {
    g = cpu->Upload(columns.OnHost().Sort(start));
  }
  else
  {
    // Soft marginals move the potentials far, which is cheap at the coarse blur.
    const Sites fewRows(*cpu, Embed(coarse.First, coarse.Rotation));
    const Sites few(*cpu, Embed(coarse.Second, Matrix3::Identity()));
    g = KernelSolver(*cpu, fewRows, few, settingsOf(coarse))
          .Solve(cpu->Upload(few.OnHost().Sort(start)), tolerance, MaximumIterations)
          .G;
    g = DenseTransform(*cpu, columns, rows, DenseTransform(*cpu, rows, few, g, settingsOf(coarse)),
      settingsOf(fine));
  }
  KernelSolver solver(*cpu, rows, columns, settingsOf(fine));
  const DualSolution dual = solver.Solve(std::move(g), tolerance, MaximumIterations);
  return { StrongLinks(solver.Entries(dual.G, tolerance), x.Weights, y.Weights), dual.Residual };
}
}
