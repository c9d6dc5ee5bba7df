// SPDX-License-Identifier: BSD-3-Clause
#include "Fields/SeparableSoftMin.h"

#include "Base/Error.h"
#include "Compute/Steps/Fields.h"

#include <utility>

namespace monge
{
SeparableKernel::SeparableKernel(Backend& backend, const RegularGrid& grid, double epsilon)
  : Device(backend)
  , Grid(grid)
  , Epsilon(epsilon)
  , Top(backend.Allocate<Totals>(1))
{
  double leastExponent = 0;
  for (int axis = 0; axis < 3; ++axis)
  {
    if (!grid.IsActive(axis))
    {
      continue;
    }
    const int reach = (grid.Periodic[axis] ? 2 : 1) * grid.Size[axis] + KernelMargin;
    const double bitsPerSquare = -Square(grid.Spacing[axis]) / (2 * epsilon * Ln2);
    leastExponent += bitsPerSquare * Square(reach);
    if (!(leastExponent > LeastKernelExponent))
    {
      throw InvalidInput("The grid is too many blurs wide, at a Blur of ", std::sqrt(epsilon),
        ". Raise Blur, or lower Resolution.");
    }
    std::vector<float> mantissas;
    std::vector<float> moments;
    std::vector<int> exponents;
    for (int offset = -reach; offset <= reach; ++offset)
    {
      const double bits = bitsPerSquare * Square(offset);
      exponents.push_back(static_cast<int>(std::floor(bits)));
      mantissas.push_back(static_cast<float>(std::exp2(bits - exponents.back())));
      moments.push_back(static_cast<float>(-offset) * mantissas.back());
    }
    this->Axes[axis] = { { backend.Upload(mantissas), backend.Upload(exponents) },
      backend.Upload(moments) };
  }
  std::size_t room = grid.Count();
  if (const int axis = grid.SlabAxis; axis >= 0 && grid.IsActive(axis))
  {
    // The values are a table of lines and nodes, whose two sides a pass exchanges.
    Communicator* ranks = backend.Host().Holders();
    const int length = grid.Size[axis];
    const auto lines = static_cast<int>(grid.Total() / length);
    const auto cut = [&](int columns, int rows, int across) {
      return SlabOf(ranks, { .Size = { columns, rows, 1 }, .SlabAxis = across });
    };
    this->ToLines =
      std::make_unique<GridWindow>(*ranks, cut(length, lines, 0), cut(length, lines, 1).Held());
    this->ToSlabs =
      std::make_unique<GridWindow>(*ranks, cut(lines, length, 0), cut(lines, length, 1).Held());
    room = std::max(room, this->ToLines->Grid.Count());
  }
  for (Numbers* numbers : { &this->Sums, &this->Spare })
  {
    *numbers = { backend.Allocate<float>(room), backend.Allocate<int>(room) };
  }
}

void SeparableKernel::SumAlong(int axis, bool withMoments, std::size_t count)
{
  const AxisKernel& kernel = this->Axes[axis];
  const std::size_t middle = kernel.Moments.Size() / 2;
  const int length = this->Grid.Size[axis];
  this->Device.Run(AxisSumJob{ .In = this->Sums.View(),
    .Out = this->Spare.View(),
    .KernelMantissas = (withMoments ? kernel.Moments : kernel.Entries.Mantissas).Data() + middle,
    .KernelExponents = kernel.Entries.Exponents.Data() + middle,
    .Lines = static_cast<int>(count / length),
    .Length = length,
    .Periodic = this->Grid.Periodic[axis] });
  std::swap(this->Sums, this->Spare);
}

void SeparableKernel::Transpose(const GridWindow& window)
{
  window.Fetch(this->Device, this->Sums.Mantissas.Data(), this->Spare.Mantissas.Data());
  window.Fetch(this->Device, this->Sums.Exponents.Data(), this->Spare.Exponents.Data());
  std::swap(this->Sums, this->Spare);
}

void SeparableKernel::Convolve(const double* weights, const Vector& g, int momentAxis)
{
  const std::size_t count = this->Grid.Count();
  this->Device.Reduce(count, op::TopPotential{ g.Data(), weights }, this->Top.Data());
  this->Device.Each(count,
    op::EncodeHeights{ g.Data(), weights, this->Top.Data(), this->Epsilon, this->Sums.View() });
  for (int axis = 0; axis < 3; ++axis)
  {
    if (axis == this->Grid.SlabAxis && this->ToLines)
    {
      this->Transpose(*this->ToLines);
      this->SumAlong(axis, axis == momentAxis, this->ToLines->Grid.Count());
      this->Transpose(*this->ToSlabs);
    }
    else if (this->Grid.IsActive(axis))
    {
      this->SumAlong(axis, axis == momentAxis, count);
    }
  }
}

void SeparableKernel::SoftMin(const double* weights, const Vector& g, Vector& out)
{
  this->Convolve(weights, g);
  this->Device.Each(out.Size(),
    op::DecodeSoftMins{ this->Sums.View(), this->Top.Data(), this->Epsilon, out.Data() });
}

void SeparableKernel::AddMeanOffsets(
  const double* weights, const Vector& g, float factor, std::array<Buffer<float>, 3>& offsets)
{
  const std::size_t count = this->Grid.Count();
  this->Convolve(weights, g);
  const Buffer<float> sums =
    std::exchange(this->Sums.Mantissas, this->Device.Allocate<float>(this->Spare.Mantissas.Size()));
  for (int axis = 0; axis < 3; ++axis)
  {
    if (this->Grid.IsActive(axis))
    {
      this->Convolve(weights, g, axis);
      this->Device.Each(count,
        op::AddMeanOffset{
          this->Sums.Mantissas.Data(), sums.Data(), factor, offsets[axis].Data() });
    }
  }
}
}
