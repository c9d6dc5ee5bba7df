// SPDX-License-Identifier: BSD-3-Clause
#include "Fields/MultilevelHessian.h"

#include "Compute/Steps/Vectors.h"

namespace monge
{
namespace
{
/// Misplaced mass may have to cross places that have none, where the true Hessian is no guide. So
/// this many times that mass is taken to lie evenly over the grid, as in Levenberg and Marquardt's
/// damping. Without it, steps overshoot in the tails of a field and the line search stalls.
constexpr double FloorPerResidual = 10;

/// Over this level and the coarser ones. A rank whose slab is empty here may have nodes there.
std::size_t LargestCount(const GridPyramid& pyramid, int level)
{
  std::size_t count = 0;
  for (int l = level; l < pyramid.Levels(); ++l)
  {
    count = std::max(count, pyramid.Grid(l).Count());
  }
  return count;
}
}

MultilevelHessian::MultilevelHessian(Backend& backend, const GridPyramid& pyramid, int level,
  const Regularization& settings, double mass)
  : Device(backend)
  , Pyramid(pyramid)
  , Finest(level)
  , Mass(mass)
  , Step(settings.Epsilon * settings.Damping())
  , Work(backend.Allocate(LargestCount(pyramid, level)))
  , Levels(pyramid.Levels())
{
  // Restriction and prolongation over a scale h are a heat flow for the time h^2 / 6. A level takes
  // the powers up to that time, and a single node all that are left.
  const double decay = 2 * std::log1p(settings.Epsilon * settings.Softness);
  double first = 1;
  for (int l = level + 1; l < pyramid.Levels(); ++l)
  {
    const bool isLast = l + 1 == pyramid.Levels();
    const double time = (Square(pyramid.Scale(l)) - Square(pyramid.Scale(level))) / 6;
    const double end = isLast ? HUGE_VAL : std::max(first, time / settings.Epsilon);
    const double powers = decay > 0
      ? std::exp(-decay * first) * std::expm1(-decay * (end - first)) / std::expm1(-decay)
      : (isLast ? 0 : end - first);
    const std::size_t count = pyramid.Grid(l).Count();
    this->Levels[l] = { powers, backend.Allocate(count), backend.Allocate(count) };
    first = end;
  }
}

void MultilevelHessian::NewtonStep(const Iterate& at, const Vector& gradient, Vector& step)
{
  const std::size_t count = gradient.Size();
  const double floor =
    FloorPerResidual * *at.Residual * this->Mass / this->Pyramid.Grid(this->Finest).Total();
  double* work = this->Work.Data();
  this->Device.Each(
    count, op::ActiveMass{ at.Scaling.Data(), at.Gradient.Data(), this->Step, floor, work });
  const int last = this->Pyramid.Levels() - 1;
  for (int l = this->Finest; l < last; ++l)
  {
    const bool isFinest = l == this->Finest;
    const Level& fine = this->Levels[l];
    const Level& coarse = this->Levels[l + 1];
    this->Pyramid.Restrict(l, isFinest ? work : fine.Mass.Data(), coarse.Mass.Data());
    this->Pyramid.Restrict(l, (isFinest ? gradient : fine.Values).Data(), coarse.Values.Data());
  }
  for (int l = last; l > this->Finest; --l)
  {
    const Level& level = this->Levels[l];
    this->Device.Each(level.Values.Size(),
      op::CorrectLevel{ this->Step * level.Powers, level.Mass.Data(), l < last ? work : nullptr,
        level.Values.Data() });
    this->Pyramid.Prolong(l - 1, level.Values.Data(), work);
  }
  this->Device.Each(count,
    op::CompleteStep{ gradient.Data(), at.Scaling.Data(), floor / this->Step, work, step.Data() });
}

void MultilevelHessian::Precondition(const Iterate& at, Vector& gradient)
{
  this->NewtonStep(at, gradient, gradient);
}

Later<Shortfall> MultilevelHessian::Estimate(const Iterate& at)
{
  this->NewtonStep(at, at.Gradient, this->Work);
  return this->Device.Reduce(at.Gradient.Size(), op::Dot{ at.Gradient.Data(), this->Work.Data() })
    .Then(
      [](const Totals& energy) {
        return Shortfall{ energy.Sum[0] / 2, energy.Sum[0] };
      });
}
}
