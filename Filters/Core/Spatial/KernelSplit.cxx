// SPDX-License-Identifier: BSD-3-Clause
#include "Spatial/KernelSplit.h"

#include <Eigen/Cholesky>

#include <algorithm>
#include <array>
#include <cmath>
#include <utility>

namespace monge
{
namespace
{
/// A Gaussian of w spacings has its force on the splines to about AliasingError / w^(order - 1).
constexpr double AliasingError = 2e-3;
constexpr double LeastOversampling = 1.2;
/// With n Gaussians an octave, the rule's relative error is RuleError exp(-pi^2 n / (2 ln 2)).
constexpr double RuleError = 3;
/// Lesser errors are kept this many times under the accuracy; those of near pairs may be so far
/// over.
constexpr double Margin = 30;
/// Whole Gaussians are dropped under this share of the accuracy, since their errors add up.
constexpr double DroppedShare = 1e-3;
/// After so many levels, the widths are under the rounding of any first one.
constexpr int Octaves = 56;

/// The taps whose response, through the splines on both sides, is nearest to a Gaussian's.
std::vector<double> FitStencil(double width, double accuracy)
{
  // The two splines have taken this much of the variance already.
  const double own = std::sqrt(std::max(width * width - lattice::Side / 6.0, 1.0));
  const int reach = static_cast<int>(std::ceil(own * std::sqrt(-2 * std::log(accuracy / Margin))));
  const int taps = 1 + (reach + lattice::Side - 1) / lattice::Side * lattice::Side;
  const int samples = 4 * taps;
  Eigen::MatrixXd responses(samples, taps);
  Eigen::VectorXd wanted(samples);
  for (int s = 0; s < samples; ++s)
  {
    const double frequency = M_PI * (s + 0.5) / samples;
    const double splines = std::pow(std::sin(frequency / 2) / (frequency / 2), 2 * lattice::Side);
    for (int k = 0; k < taps; ++k)
    {
      responses(s, k) = (k == 0 ? 1 : 2) * std::cos(k * frequency) * splines;
    }
    wanted[s] = std::sqrt(2 * M_PI) * width * std::exp(-std::pow(width * frequency, 2) / 2);
  }
  const Eigen::MatrixXd normal = responses.transpose().lazyProduct(responses);
  const Eigen::VectorXd stencil = normal.llt().solve(responses.transpose() * wanted);
  return { stencil.begin(), stencil.end() };
}

using Pair = std::array<double, 2>;

/// Two polynomials on [-1, 1], highest power first, from the Chebyshev series of f. They end where
/// the terms are under their tolerances.
template <class F>
std::vector<Pair> FitPolynomials(const F& f, const Pair& tolerances)
{
  constexpr int nodes = lattice::MostSmoothTerms;
  Pair series[nodes] = {};
  for (int s = 0; s < nodes; ++s)
  {
    const double x = std::cos(M_PI * (s + 0.5) / nodes);
    const Pair sample = f(x);
    double before = x;
    double chebyshev = 1;
    for (int n = 0; n < nodes; ++n)
    {
      for (int k = 0; k < 2; ++k)
      {
        series[n][k] += (n == 0 ? 1.0 : 2.0) / nodes * sample[k] * chebyshev;
      }
      before = std::exchange(chebyshev, 2 * x * chebyshev - before);
    }
  }
  int count = nodes;
  while (count > 0 && std::abs(series[count - 1][0]) <= tolerances[0] &&
    std::abs(series[count - 1][1]) <= tolerances[1])
  {
    --count;
  }

  std::vector<Pair> powers(count);
  std::array<double, nodes + 1> before{ 0, 1 };
  std::array<double, nodes + 1> chebyshev{ 1 };
  for (int n = 0; n < count; ++n)
  {
    for (int power = 0; power <= n + 1; ++power)
    {
      for (int k = 0; k < 2 && power <= n; ++k)
      {
        powers[count - 1 - power][k] += series[n][k] * chebyshev[power];
      }
      before[power] = (power > 0 ? 2 * chebyshev[power - 1] : 0) - before[power];
    }
    std::swap(before, chebyshev);
  }
  return powers;
}
}

KernelSplit::KernelSplit(const RadialKernel& kernel, const SplitAccuracy& accuracy, double diameter)
  : Kernel(kernel)
  , Accuracy(accuracy)
  , Oversampling(std::max(
      std::pow(AliasingError / accuracy.Relative, 1.0 / (lattice::Side - 1)), LeastOversampling))
  , PerLevel(kernel.Shape == Profile::Gaussian
        ? 1
        : static_cast<int>(
            std::ceil(std::log(RuleError / accuracy.Relative) * 2 * Ln2 / (M_PI * M_PI))))
{
  for (int k = 0; k < this->PerLevel; ++k)
  {
    this->Stencils.push_back(FitStencil(this->Oversampling * this->Width(0, k), accuracy.Relative));
  }
  if (kernel.Shape != Profile::Gaussian)
  {
    // A Gaussian of width w pulls with about r / w of the whole force, while r < w.
    const double widest = kernel.Shape == Profile::Exponential
      ? std::sqrt(-2 * std::log(DroppedShare * std::min(accuracy.Relative, accuracy.Negligible)))
      : std::hypot(diameter / kernel.Scale, std::sqrt(kernel.Smoothing)) * Margin /
        accuracy.Relative;
    this->First = -std::ilogb(widest);
  }
}

double KernelSplit::Spacing(int level) const
{
  return std::ldexp(this->Kernel.Scale / this->Oversampling, -level);
}

double KernelSplit::Width(int level, int k) const
{
  return std::exp2(static_cast<double>(k) / this->PerLevel - level);
}

double KernelSplit::Weight(int level, int k) const
{
  const double width = this->Width(level, k);
  const double smoothed = std::exp(-this->Kernel.Smoothing / width / width / 2);
  if (level < this->First || this->Kernel.Shape == Profile::Gaussian)
  {
    return level == this->First ? smoothed : 0;
  }
  const double weight = Ln2 / this->PerLevel * std::sqrt(2 / M_PI) * width * smoothed;
  return this->Kernel.Shape == Profile::Exponential ? weight * std::exp(-width * width / 2)
                                                    : weight;
}

std::vector<double> KernelSplit::Weights(int level) const
{
  std::vector<double> weights(this->PerLevel);
  for (int k = 0; k < this->PerLevel; ++k)
  {
    weights[k] = this->Weight(level, k);
  }
  return weights;
}

lattice::ResidualKernel KernelSplit::Residual(int level) const
{
  // Each Gaussian that is left keeps its share of the negligible force out to its own radius.
  lattice::ResidualKernel residual;
  double strongest = 0;
  double rest = 0;
  for (int finer = std::max(level + 1, this->First), last = finer + Octaves; finer < last; ++finer)
  {
    for (int k = 0; k < this->PerLevel; ++k)
    {
      const double width = this->Width(finer, k);
      const double weight = this->Weight(finer, k);
      const double excess = weight / width / this->Accuracy.Negligible;
      const double rough = std::sqrt(2 * std::log(std::max(excess, M_E)));
      residual.Cutoff = std::max(
        residual.Cutoff, weight > 0 ? width * std::sqrt(rough * rough + 2 * std::log(rough)) : 0);
      strongest = std::max(strongest, weight / width);
      rest += weight;
    }
  }
  // A wide smoothing scales all forces down.
  const double whole =
    this->Kernel.Shape == Profile::Energy ? 1 : std::exp(-this->Kernel.Smoothing / 2);
  if (strongest <= DroppedShare * this->Accuracy.Relative * whole)
  {
    return {};
  }
  if (level < this->First)
  {
    return residual;
  }

  const double tip = std::sqrt(this->Kernel.Smoothing);
  const double atZero = (this->Kernel.Shape == Profile::Energy ? -tip : std::exp(-tip)) - rest;
  std::vector<Pair> gaussians;
  for (int coarser = this->First; coarser <= level; ++coarser)
  {
    for (int k = 0; k < this->PerLevel; ++k)
    {
      gaussians.push_back({ this->Weight(coarser, k), std::pow(this->Width(coarser, k), -2) });
    }
  }
  const double tolerance =
    std::min(this->Accuracy.Negligible, Margin * this->Accuracy.Relative) / 2;
  const std::vector<Pair> smooth = FitPolynomials(
    [&](double place)
    {
      const double square = residual.Cutoff * residual.Cutoff * (place + 1) / 2;
      Pair sums{ atZero, 0 };
      for (const auto& [weight, rate] : gaussians)
      {
        const double drop = std::expm1(-rate * square / 2);
        sums[0] += weight * drop;
        sums[1] += weight * rate * (1 + drop);
      }
      return sums;
    },
    { std::min(this->Accuracy.Relative, tolerance) * residual.Cutoff,
      tolerance / residual.Cutoff });
  for (const Pair& terms : smooth)
  {
    std::ranges::copy(terms, residual.Smooth[residual.Terms++]);
  }
  return residual;
}
}
