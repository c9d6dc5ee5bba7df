// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A step is a small job that is written once, for the host and for CUDA: plain data with a call
// operator, listed in Steps/All.h. There are three kinds.
//
//   step(i)          works on item i, and on nothing that another item writes.
//   step(i, result)  also adds to a Step::Result, which has Merge. Results merge in a fixed order.
//   step(i, team)    has Step::Threads lanes for item i on a GPU, and one on a CPU. Code between
//                    the team's loops runs on every lane, so it may read memory but not write it.
//
// A CPU's thread takes Step::Grain items at a time, if that is given.

#include "Compute/Tiles.h"

#include <cmath>
#include <type_traits>
#include <typeinfo>

namespace monge
{
class Context;

/// The Result of most steps that have one.
struct Totals
{
  double Sum[3] = { 0, 0, 0 };
  double Low = HUGE_VAL;
  double High = -HUGE_VAL;

  MONGE_PORTABLE void Bound(double x)
  {
    this->Low = Lesser(this->Low, x);
    this->High = Greater(this->High, x);
  }

  MONGE_PORTABLE void Merge(const Totals& other)
  {
    for (int k = 0; k < 3; ++k)
    {
      this->Sum[k] += other.Sum[k];
    }
    this->Low = Lesser(this->Low, other.Low);
    this->High = Greater(this->High, other.High);
  }
};

template <int Count>
struct Sums
{
  double Sum[Count] = {};

  MONGE_PORTABLE void Merge(const Sums& other)
  {
    for (int k = 0; k < Count; ++k)
    {
      this->Sum[k] += other.Sum[k];
    }
  }
};

/// A team of one lane. A team step's Scratch is the largest type that it gives to Reduce or Slots.
template <class Scratch>
struct SerialTeam
{
  static constexpr int Lanes = 1;

  template <class F>
  void For(Span range, const F& f)
  {
    for (int i = range.Begin; i < range.End; ++i)
    {
      f(i);
    }
  }

  /// Calls f(i, result), and gives all lanes the merged result.
  template <class Result, class F>
  Result Reduce(Span range, const F& f)
  {
    Result result;
    this->For(range, [&](int i) { f(i, result); });
    return result;
  }

  /// One for each lane, which all can reach. Reduce overwrites them.
  Scratch* Slots() { return &this->Slot; }

  Scratch Slot;
};

/// Calls f on one lane.
template <class Team, class F>
MONGE_DEVICE void Once(Team& team, const F& f)
{
  team.For({ 0, 1 }, [&](int /*lane*/) { f(); });
}

/// A team's Reduce, without the keyword that a member template needs.
template <class Result, class Team, class F>
MONGE_DEVICE Result Reduce(Team& team, Span range, const F& f)
{
  return team.template Reduce<Result>(range, f);
}

template <class Step>
using ResultOf = typename Step::Result; // NOLINT(readability-redundant-typename): nvcc reads C++17.

template <class Step, class = void>
inline constexpr bool HasResult = false;
template <class Step>
inline constexpr bool HasResult<Step, std::void_t<typename Step::Result>> = true;

template <class Step, class = void>
inline constexpr bool HasTeam = false;
template <class Step>
inline constexpr bool HasTeam<Step, std::void_t<decltype(Step::Threads)>> = true;

template <class Step, class = void>
inline constexpr int GrainOf = HasTeam<Step> ? 16 : 4096;
template <class Step>
inline constexpr int GrainOf<Step, std::void_t<decltype(Step::Grain)>> = Step::Grain;

template <class... Members>
struct StepList
{
};

/// A step over the items [0, Count), with its type erased.
struct StepJob
{
  const std::type_info* Type;
  const void* Step;
  int Count;
  void* Result;
  void (*OnHost)(Context&, const StepJob&);
};
}
