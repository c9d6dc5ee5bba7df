// SPDX-License-Identifier: BSD-3-Clause
#include "Convert/Loans.h"

namespace monge
{
namespace
{
std::vector<int> Each(const std::vector<StoredPoint>& points, int StoredPoint::*member)
{
  std::vector<int> values(points.size());
  std::ranges::transform(points, values.begin(), member);
  return values;
}
}

Loans::Loans(Communicator& ranks, const std::vector<StoredPoint>& lenders)
  : Way(ranks, Each(lenders, &StoredPoint::Rank))
  , Lent(this->Way.Send(Each(lenders, &StoredPoint::Index).data()))
{
}

void Loans::AddUp(std::vector<double>& values) const
{
  const std::vector<double> parts = this->Way.Send(values.data());
  for (std::size_t k = 0; k < parts.size(); ++k)
  {
    values[this->Lent[k]] += parts[k];
  }
}
}
