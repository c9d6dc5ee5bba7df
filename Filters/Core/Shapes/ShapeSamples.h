// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/ResidentMeasure.h"
#include "Geometry/Rotations.h"
#include "Geometry/Surface.h"
#include "Parallel/Archive.h"
#include "Parallel/Context.h"

namespace monge
{
/// Even samples of a shape of unit size, each with what it sees of the surface around it. Neither
/// feature needs faces, or depends on their winding.
struct ShapeSamples
{
  Measure Sites;
  Points Bends;   ///< Towards the mean of the surface nearby: the mean curvature vector, smoothed.
  Points Normals; ///< Of either sign, and shorter where the surface is not flat.

  /// The three vectors of a ShapeMatchJob at one site, turned.
  Matrix3 Vectors(std::size_t i, const Matrix3& rotation) const;

  void Serialize(Archive& archive) { archive(this->Sites, this->Bends, this->Normals); }
};

/// The squared blur of transport between shapes of unit size with this many samples: about the area
/// of a sample's cell.
double SquaredBlur(int count);

/// Some surfaces on a back end, cut into patches enough for a number of samples each.
class SurfaceBatch
{
public:
  /// The surfaces must outlive it.
  SurfaceBatch(Backend& backend, const std::vector<const Measure*>& surfaces, int samples);

  struct Frame
  {
    Vector3 Center;
    double Radius; ///< RMS.
    Matrix3 Axes;  ///< See OwnFrame.
  };

  std::vector<Frame> Frames(bool mayReflect) const;

  /// `toUnit` takes each surface to a size of about 1.
  std::vector<ShapeSamples> Sample(const std::vector<Transform>& toUnit) const;

private:
  Backend& Device;
  int Count;
  std::vector<ResidentMeasure> Patches;
};

/// Calls f(batch, the numbers of its surfaces) for this rank's share, and then pools the results.
void ForBatches(Backend& backend, const std::vector<const Measure*>& surfaces, int samples,
  const std::function<void(const SurfaceBatch&, const std::vector<int>&)>& f,
  const Context::RangeSerializer& serialize);

/// The principal axes as rows of a rotation. Their signs follow the skew, so they turn with the
/// shape.
Matrix3 OwnFrame(Context& context, const Measure& measure, bool mayReflect);

/// One surface alone, on the CPU.
ShapeSamples SampleShape(
  Context& context, const Measure& surface, const Transform& toUnit, int count);

/// With features that weigh more. They outlast a deformation better than outlines do, so that suits
/// poses and correspondences; a distance should feel the deformation.
std::vector<ShapeSamples> Emphasized(std::vector<ShapeSamples> shapes);

/// Fewer samples, whose features are those of the finer ones, averaged.
ShapeSamples Coarsen(Context& context, const ShapeSamples& fine, int count);

/// Numbers that do not depend on the pose, and are close for shapes that are alike.
std::vector<double> Signature(const ShapeSamples& samples);
}
