// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// L-BFGS's two-loop recursion in its Gram form: each loop is one reduction, a triangular solve on a
// few numbers, and one combination of vectors. Nothing of it comes to the host.

#include "Compute/Step.h"

namespace monge::op
{
/// In steps. More saves few iterations, and each costs two vectors.
constexpr int LbfgsMemory = 12;

/// The last steps, oldest first.
struct Secants
{
  double* Moves[LbfgsMemory];
  double* Drops[LbfgsMemory]; ///< Of the gradient, over each move.
  int Count;
};

struct GramMatrix
{
  double Products[LbfgsMemory][LbfgsMemory]; ///< Of move i and drop j, for i <= j.
  double Inverses[LbfgsMemory]; ///< Of its diagonal; 0 for a step that shows no curvature.
  double DropShares[LbfgsMemory];
  double MoveShares[LbfgsMemory];
  double Stretch;
};

/// Writes the newest secant. Its Result has each move's product with the new drop, then with the
/// new gradient, and then the drop's squared norm under the Scaling.
struct RecordSecant
{
  static constexpr int Grain = 1024;
  using Result = Sums<2 * LbfgsMemory + 1>;
  Secants Steps;
  const double* Positions[2];
  const double* Gradients[2];
  const double* Scaling;

  MONGE_DEVICE void operator()(int i, Result& dots) const
  {
    const double gradient = this->Gradients[1][i];
    const double drop = this->Gradients[0][i] - gradient;
    const double newMove = this->Positions[1][i] - this->Positions[0][i];
    MONGE_UNROLL
    for (int k = 0; k < LbfgsMemory; ++k)
    {
      if (k + 1 == this->Steps.Count)
      {
        this->Steps.Moves[k][i] = newMove;
        this->Steps.Drops[k][i] = drop;
      }
      if (k < this->Steps.Count)
      {
        const double move = this->Steps.Moves[k][i];
        dots.Sum[k] += move * drop;
        dots.Sum[LbfgsMemory + k] += move * gradient;
      }
    }
    dots.Sum[std::ptrdiff_t{ 2 } * LbfgsMemory] += this->Scaling[i] * drop * drop;
  }
};

struct FirstLoop
{
  GramMatrix* Gram;
  const RecordSecant::Result* Dots;
  int Count;
  bool DropsOldest;

  MONGE_DEVICE void operator()(int /*item*/) const
  {
    GramMatrix& gram = *this->Gram;
    const int last = this->Count - 1;
    for (int i = 0; this->DropsOldest && i < last; ++i)
    {
      gram.Inverses[i] = gram.Inverses[i + 1];
      for (int j = i; j < last; ++j)
      {
        gram.Products[i][j] = gram.Products[i + 1][j + 1];
      }
    }
    for (int i = 0; i <= last; ++i)
    {
      gram.Products[i][last] = this->Dots->Sum[i];
    }
    const double product = this->Dots->Sum[last];
    const double square = this->Dots->Sum[std::ptrdiff_t{ 2 } * LbfgsMemory];
    const bool curves = product > 0 && square > 0;
    gram.Inverses[last] = curves ? 1 / product : 0;
    gram.Stretch = curves ? product / square : (last > 0 ? gram.Stretch : 1);
    for (int i = last; i >= 0; --i)
    {
      double dot = this->Dots->Sum[LbfgsMemory + i];
      for (int j = i + 1; j <= last; ++j)
      {
        dot -= gram.DropShares[j] * gram.Products[i][j];
      }
      gram.DropShares[i] = dot * gram.Inverses[i];
    }
  }
};

/// The gradient less its shares of the drops, and times the Scaling if there is one.
struct RemoveDrops
{
  static constexpr int Grain = 2048;
  Secants Steps;
  const GramMatrix* Gram;
  const double* Gradient;
  const double* Scaling;
  double* Out;

  MONGE_DEVICE void operator()(int i) const
  {
    double rest = this->Gradient[i];
    MONGE_UNROLL
    for (int k = 0; k < LbfgsMemory; ++k)
    {
      if (k < this->Steps.Count)
      {
        rest -= this->Gram->DropShares[k] * this->Steps.Drops[k][i];
      }
    }
    this->Out[i] = this->Scaling == nullptr
      ? rest
      : rest * this->Scaling[i] * (this->Steps.Count > 0 ? this->Gram->Stretch : 1);
  }
};

struct DotDrops
{
  static constexpr int Grain = 2048;
  using Result = Sums<LbfgsMemory>;
  Secants Steps;
  const double* Direction;

  MONGE_DEVICE void operator()(int i, Result& dots) const
  {
    MONGE_UNROLL
    for (int k = 0; k < LbfgsMemory; ++k)
    {
      if (k < this->Steps.Count)
      {
        dots.Sum[k] += this->Steps.Drops[k][i] * this->Direction[i];
      }
    }
  }
};

struct SecondLoop
{
  GramMatrix* Gram;
  const DotDrops::Result* Dots;
  int Count;

  MONGE_DEVICE void operator()(int /*item*/) const
  {
    GramMatrix& gram = *this->Gram;
    for (int j = 0; j < this->Count; ++j)
    {
      double dot = this->Dots->Sum[j];
      for (int i = 0; i < j; ++i)
      {
        dot += gram.MoveShares[i] * gram.Products[i][j];
      }
      gram.MoveShares[j] = gram.DropShares[j] - dot * gram.Inverses[j];
    }
  }
};

/// Completes the direction. Sum[0] is the slope along it.
struct AddMoves
{
  static constexpr int Grain = 2048;
  using Result = Sums<1>;
  Secants Steps;
  const GramMatrix* Gram;
  const double* Gradient;
  double* Direction;

  MONGE_DEVICE void operator()(int i, Result& slope) const
  {
    double sum = this->Direction[i];
    MONGE_UNROLL
    for (int k = 0; k < LbfgsMemory; ++k)
    {
      if (k < this->Steps.Count)
      {
        sum += this->Gram->MoveShares[k] * this->Steps.Moves[k][i];
      }
    }
    this->Direction[i] = sum;
    slope.Sum[0] += sum * this->Gradient[i];
  }
};

/// Out = Start + Length Direction, or Start where that is not finite.
struct Advance
{
  static constexpr int Grain = 16384;
  const double* Start;
  double Length;
  const double* Direction;
  double* Out;

  MONGE_DEVICE void operator()(int i) const
  {
    const double move = this->Length * this->Direction[i];
    this->Out[i] = this->Start[i] + (fabs(move) < HUGE_VAL ? move : 0);
  }
};

using LbfgsSteps =
  StepList<RecordSecant, FirstLoop, RemoveDrops, DotDrops, SecondLoop, AddMoves, Advance>;
}
