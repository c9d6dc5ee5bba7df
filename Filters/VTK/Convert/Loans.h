// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Parallel/Route.h"

namespace monge
{
/// A point as some rank stores it.
struct StoredPoint
{
  int Rank = -1; ///< Or none.
  int Index = 0;
};

/// The stored points that are copies of other ranks' points, and so take their values from there.
class Loans
{
public:
  /// Given the lender of each stored point.
  Loans(Communicator& ranks, const std::vector<StoredPoint>& lenders);

  const std::vector<int>& Borrowers() const { return this->Way.Departures(); }

  /// Gives the copies their lenders' values, of which each stored point has `width`.
  template <class T>
  void Fill(T* values, std::size_t width = 1) const
  {
    std::vector<T> lent;
    for (const int stored : this->Lent)
    {
      lent.insert(lent.end(), values + stored * width, values + (stored + 1) * width);
    }
    this->Way.ReplyInto(lent.data(), values, width);
  }

  /// Adds the copies' values to their lenders'.
  void AddUp(std::vector<double>& values) const;

private:
  Route Way;
  std::vector<int> Lent; ///< For each arrival.
};
}
