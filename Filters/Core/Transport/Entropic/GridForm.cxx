// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/GridForm.h"

#include "Compute/Steps/Vectors.h"
#include "Transport/Entropic/CellHessian.h"
#include "Transport/Entropic/SampledError.h"

#include <numeric>

namespace monge
{
namespace
{
constexpr int SampledRows = 128;
/// A squared error in the plans may be this many times that in the sample's sums.
constexpr double SampleMargin = 4;

class GridSoftMin final : public SitesSoftMin
{
public:
  GridSoftMin(Backend& backend, SplineGrid& grid, const Sites& rows, const GridLayout& rowLayout,
    const Sites& columns, const GridLayout& columnLayout, const SharedVector& slopes,
    const Regularization& regularization, TiledSoftMin::Use use)
    : SitesSoftMin(backend, rows, columns, regularization)
    , Grid(grid)
    , RowLayout(rowLayout)
    , ColumnLayout(columnLayout)
  {
    if (rowLayout.Loose)
    {
      this->ToLooseRows =
        OverPairs(backend, *rowLayout.Loose, columns, slopes, regularization, use);
    }
    if (columnLayout.Loose)
    {
      this->FromLooseColumns = OverPairs(backend, rows, *columnLayout.Loose,
        this->AtLooseColumns(columns.ViewOf(slopes)), regularization, use);
    }
  }

  void Reduce(const Vector& g, Vector& out, Vector* shifts) override
  {
    Backend& device = this->Device;
    const double epsilon = this->Settings.Epsilon;
    const int axes = shifts != nullptr ? this->Rows.Dimension() : 0;
    const Vector heights = HeightsOf(this->Columns, g, epsilon);
    if (!this->ToLooseRows && !this->FromLooseColumns)
    {
      return this->Grid.Reduce(this->RowLayout, this->ColumnLayout, heights, out, shifts);
    }
    device.Each(out.Size(), op::Fill{ out.Data(), -HUGE_VAL });
    this->Grid.Reduce(this->RowLayout, this->ColumnLayout, heights, out, shifts);

    const std::size_t looseRows = this->RowLayout.LooseSites.Size();
    Vector loose = device.Allocate(looseRows);
    Vector looseShifts = device.Allocate(looseRows * axes);
    if (this->ToLooseRows)
    {
      this->ToLooseRows->Reduce(g, loose, axes > 0 ? &looseShifts : nullptr);
    }
    Vector rest = device.Filled(out.Size(), HUGE_VAL);
    Vector restShifts = device.Allocate(out.Size() * axes);

    if (this->FromLooseColumns)
    {
      const Vector part = this->AtLooseColumns({ g.Data(), this->Columns.Size(), 1 });
      this->FromLooseColumns->ReduceBeside(out, part, rest, axes > 0 ? &restShifts : nullptr);
    }
    device.Run(
      GridJob{ op::JoinSoftMins{ this->Rows.Size(), static_cast<int>(looseRows), axes,
                 this->RowLayout.LooseIndex.Data(), loose.Data(), looseShifts.Data(), rest.Data(),
                 restShifts.Data(), epsilon, out.Data(), axes > 0 ? shifts->Data() : nullptr },
        this->Rows.Size() });
  }

private:
  Vector AtLooseColumns(const PointsView& values) const
  {
    const Buffer<int>& sites = this->ColumnLayout.LooseSites;
    Vector part = this->Device.Allocate(sites.Size() * values.Dimension);
    this->Device.Each(
      sites.Size(), op::Take{ part.Data(), static_cast<int>(sites.Size()), values, sites.Data() });
    return part;
  }

  SplineGrid& Grid;
  const GridLayout& RowLayout;
  const GridLayout& ColumnLayout;
  std::unique_ptr<PairSoftMin> ToLooseRows;
  std::unique_ptr<PairSoftMin> FromLooseColumns;
};
}

GridForm::GridForm(Backend& backend, const BrickRegion& region, int dimension, double epsilon)
  : KernelForm(backend)
  , Grid(backend, region, dimension, epsilon)
{
}

const GridLayout& GridForm::LayoutOf(const SharedSites& sites)
{
  if (!this->Layouts.contains(sites))
  {
    this->Layouts[sites] = this->Grid.Lay(*sites);
  }
  return this->Layouts[sites];
}

std::unique_ptr<SitesSoftMin> GridForm::SoftMin(const SharedSites& rows, const SharedSites& columns,
  const SharedVector& slopes, const Regularization& regularization, TiledSoftMin::Use use)
{
  const GridLayout& rowLayout = this->LayoutOf(rows);
  return std::make_unique<GridSoftMin>(this->Device, this->Grid, *rows, rowLayout, *columns,
    this->LayoutOf(columns), slopes, regularization, use);
}

std::unique_ptr<HessianModel> GridForm::Hessian(const SharedSites& rows, const SharedSites& columns,
  const SharedVector& rowSlopes, const SharedVector& columnSlopes,
  const Regularization& regularization)
{
  return std::make_unique<CellHessian>(this->Device,
    CellHessian::Side{ *rows, rowSlopes, this->LayoutOf(rows).LooseIndex.Data() },
    CellHessian::Side{ *columns, columnSlopes, this->LayoutOf(columns).LooseIndex.Data() },
    regularization);
}

Shortfall GridForm::Error(const Divergence& plans, const Regularization& regularization)
{
  const Sites& x = *plans.Cross.X;
  const auto sample = std::make_shared<const Sites>(
    this->Device, x.Sample(SystematicSample(this->Device, x.Weights, SampledRows)));
  Regularization inDouble = regularization;
  inDouble.Single = false;
  const auto velocity = [&](KernelForm& form)
  {
    const Potential within = form.Extend(sample, plans.SelfX.Y, *plans.SelfX.G, inDouble);
    const Potential across = form.Extend(sample, plans.Cross.Y, *plans.Cross.G, inDouble);
    const Vector gaps = this->Device.Allocate(within.Slopes.Size());
    this->Device.Each(
      gaps.Size(), op::Combine{ gaps.Data(), 1, within.Slopes.Data(), -1, across.Slopes.Data() });
    return this->Device.Fetch(gaps.Data(), gaps.Size());
  };
  KernelForm pairs(this->Device);
  const auto overPairs = velocity(pairs);
  const std::vector<double> onGrid = *velocity(*this);
  const std::vector<double>& exact = *overPairs;
  double square = 0;
  double along = 0;
  for (std::size_t k = 0; k < exact.size(); ++k)
  {
    square += std::pow(onGrid[k] - exact[k], 2) * x.Mass / sample->Total;
    along += (onGrid[k] - exact[k]) * exact[k] * x.Mass / sample->Total;
  }
  square = SumOver(this->Device.Host().Holders(), square);
  along = SumOver(this->Device.Host().Holders(), along);
  return { .Value = std::abs(along) + SampleMargin * square / 2,
    .SquaredVelocity = SampleMargin * square };
}
}
