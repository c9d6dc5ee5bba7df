// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Report.h"
#include "Fields/GridPyramid.h"
#include "Fields/SeparableSoftMin.h"
#include "Transport/Entropic/SinkhornOptions.h"
#include "Transport/Entropic/SinkhornSolver.h"

namespace monge
{
/// A field with all that does not depend on its partner: its transport to itself at each stage.
struct PreparedField
{
  struct Stage
  {
    SharedVector Weights;
    Vector SelfPotential;
  };

  GridMass Weights; ///< In Units.
  double Unit = 1;
  double Mass = 1; ///< In Units.
  std::vector<Stage> Stages;
  double SelfValue = 0;
  double SelfResidual = 0;
};

enum class FieldSide
{
  Source,
  Target
};

struct FieldPlan
{
  std::array<const PreparedField*, 2> Fields; ///< These two are by FieldSide.
  std::array<Vector, 2> Potentials;
  double Loss = 0;
  Report Notes; ///< Converged, its evidence, and a warning if it is 0.
};

/// The Sinkhorn divergence between masses on one regular grid, solved from coarse to fine. Solvers
/// with the same grid and options can share their PreparedFields. If the grid is cut into
/// slabs, all masses and results are those of the rank's own.
class FieldSolver
{
public:
  FieldSolver(Backend& backend, const RegularGrid& grid, const SinkhornOptions& options);

  static constexpr double MostNodes = 1e9; ///< On a rank. Steps count their items in an int.

  /// The most memory that some fields and a solve between two of them take.
  static double BytesFor(double nodes, double fields);

  /// Under a Reach, masses count in units of `commonMass`. Without, each field is scaled to 1.
  PreparedField Prepare(GridMass mass, double commonMass);

  /// The fields must outlive the plan.
  FieldPlan Solve(const PreparedField& source, const PreparedField& target);

  /// From the mean of each node's partners in its own field to their mean in the other.
  GridDisplacement Displacement(const FieldPlan& plan, FieldSide side);

  /// What appears at each node, less what vanishes, under a Reach. It sums to the change in mass.
  GridMass MassChange(const FieldPlan& plan);

private:
  struct Stage
  {
    int Level;
    Regularization Settings;
    std::unique_ptr<SeparableKernel> Kernel;
  };

  /// Takes values from the stage after this one.
  Vector Refine(std::size_t stage, Vector coarse) const;

  Vector CTransform(std::size_t stage, const PreparedField& columns, const Vector& g);

  DualSolution SolveStage(
    std::size_t stage, const PreparedField& source, const PreparedField& target, Vector g);

  double Bias(const PreparedField& source, const PreparedField& target) const;

  Backend& Device;
  SinkhornOptions Options;
  GridPyramid Pyramid;
  std::vector<Stage> Stages; ///< The finest first.
};
}
