// SPDX-License-Identifier: BSD-3-Clause
#include "Transport/Entropic/WarmStart.h"

#include "Compute/Steps/Duals.h"
#include "Parallel/Pooling.h"

#include <algorithm>

namespace monge
{
void WarmStart::Follow(const ResidentMeasure& source, double blur)
{
  this->BeforeLast = std::move(this->Last);
  this->Last = std::move(this->Current);
  this->Current.clear();

  double surprise = HUGE_VAL;
  const bool continues =
    OnAll(this->Device.Host().Holders(), source.Positions.Size() == this->Position.Size());
  if (continues)
  {
    if (this->Move.Size() == 0)
    {
      this->Move = this->Device.Zeros(this->Position.Size());
    }
    const Totals moves = *this->Device.Reduce(
      source.Size(), op::FollowMove{ source.View(), this->Position.Data(), this->Move.Data() });
    const auto [along, old, fresh] = moves.Sum;
    const double share = old > 0 && !this->BeforeLast.empty() ? along / old : 0;
    // From a move undone to one doubled. Further extrapolation would amplify the solver's error.
    this->Continuation = std::clamp(share, -1.0, 2.0);
    surprise = fresh - this->Continuation * (2 * along - this->Continuation * old);
  }
  else
  {
    this->Move = {};
  }
  this->Position = source.Positions;

  // Past this, the ladder of blurs is the quicker way.
  if (surprise > blur * blur * source.Mass)
  {
    this->Continuation = HUGE_VAL;
    if (!continues)
    {
      this->Last.clear();
    }
  }
}

std::optional<Potential> WarmStart::Predict(const Sites& sites) const
{
  if (const auto again = this->Current.find(&sites); again != this->Current.end())
  {
    return Copy(this->Device, again->second);
  }
  const auto last = this->Last.find(&sites);
  if (last == this->Last.end() || this->Continuation == HUGE_VAL)
  {
    return std::nullopt;
  }
  Potential guess = Copy(this->Device, last->second);
  if (const auto before = this->BeforeLast.find(&sites); before != this->BeforeLast.end())
  {
    this->Device.Combine(guess.Values, 1 + this->Continuation, guess.Values, -this->Continuation,
      before->second.Values);
  }
  else if (!this->BeforeLast.empty())
  {
    return std::nullopt;
  }
  return guess;
}

void WarmStart::Record(const Sites& sites, const Potential& solved)
{
  this->Current[&sites] = Copy(this->Device, solved);
}
}
