// SPDX-License-Identifier: BSD-3-Clause
#include "Losses/Frame.h"

#include <algorithm>

namespace monge
{
Frame::Frame(Backend& backend, const ResidentMeasure& source, const ResidentMeasure& target,
  const FrameOptions& options)
  : Device(&backend)
  , Origin(backend.Upload(*Centroid(backend, target)))
  , Axes(options.Flattens ? 2 : std::max(2, target.Dimension()))
{
  if (options.LengthsAre == Lengths::Relative)
  {
    const double targetExtent = options.Size ? *options.Size : Extent(backend, target);
    const double extent = targetExtent > 0 ? targetExtent : Extent(backend, source);
    this->Scale = extent > 0 ? extent : 1;
  }
}

SharedVector Frame::ToFrame(const SharedVector& points, Later<Totals>* faults) const
{
  const int axes = this->DataDimension();
  return Mapped(*this->Device,
    { .In = { points.Data(), nullptr, static_cast<int>(points.Size() / axes), axes },
      .Origin = this->Origin.Data(),
      .Divisor = this->Scale,
      .Dimension = this->Axes,
      .Limit = op::LargestCoordinate },
    faults);
}

SharedVector Frame::VectorsToData(const SharedVector& vectors, Later<Totals>* faults) const
{
  return Mapped(*this->Device,
    { .In = { vectors.Data(), nullptr, static_cast<int>(vectors.Size() / this->Axes), this->Axes },
      .Factor = this->Scale,
      .Dimension = this->DataDimension() },
    faults);
}
}
