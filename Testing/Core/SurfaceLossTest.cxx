// SPDX-License-Identifier: BSD-3-Clause
// What a loss is shown of faces and normals, through Comparison.

#include "Clouds.h"

namespace monge::testing
{
namespace
{
struct Shown
{
  Measure Source;
  Measure Target;
};

class RecordingLoss final : public HostLoss
{
public:
  RecordingLoss(
    Backend& backend, const ResidentMeasure& target, Precision /*precision*/, Shown* shown)
    : HostLoss(backend)
    , Record(shown)
  {
    shown->Target = Download(backend, target);
  }

  Evaluation EvaluateOnHost(const Measure& source) override
  {
    this->Record->Source = source;
    return { .Velocity = Points(source.Size(), source.Dimension()) };
  }

private:
  Shown* Record;
};

/// A flat square with a massless corner: a loss of points alone needs neither that nor its z.
Measure Square(const std::vector<Triangle>& faces, double facing)
{
  Measure square{ .Weights = { 1, 1, 0, 1 }, .Faces = faces, .Normals = Points(4, 3) };
  square.Positions.Values = { 0, 0, 7, 3, 0, 7, 3, 3, 7, 0, 3, 7 };
  for (int i = 0; i < 4; ++i)
  {
    square.Normals[i][2] = facing;
  }
  return square;
}

class SurfaceLoss : public ::testing::Test
{
protected:
  Comparison Bind(bool usesSurfaces)
  {
    LossRecipe recipe = RecipeFor<RecordingLoss>(&this->Seen);
    recipe.UsesSurfaces = usesSurfaces;
    return { *this->Device, recipe, this->X, this->Y };
  }

  Context Host;
  std::unique_ptr<Backend> Device = MakeCpuBackend(this->Host);
  Shown Seen;
  Measure X = Square({ { 0, 1, 2 }, { 0, 2, 3 } }, 1);
  Measure Y = Square({ { 0, 3, 1 }, { 1, 3, 2 } }, -1);
};

TEST_F(SurfaceLoss, GetsBothSurfacesWholeInTheTargetsFrame)
{
  this->Bind(true).Evaluate(this->X.Positions, this->X.Normals);
  // The corners with mass have their centroid at (1, 1, 7), and an RMS radius of 2.
  const Points inFrame = Mapped(this->X, { 0.25, 0.25, 0.25 }, { -0.25, -0.25, -1.75 }).Positions;
  for (const auto& [seen, given] :
    { std::pair(this->Seen.Source, this->X), { this->Seen.Target, this->Y } })
  {
    EXPECT_EQ(seen.Faces, given.Faces);
    EXPECT_EQ(seen.Normals.Values, given.Normals.Values);
    EXPECT_THAT(
      seen.Positions.Values, ::testing::Pointwise(::testing::DoubleNear(1e-14), inFrame.Values));
  }
}

TEST_F(SurfaceLoss, AMovedSourceKeepsItsFacesButNotItsOldNormals)
{
  this->Bind(true).Evaluate(Box(4, 3, 1).Positions);
  EXPECT_EQ(this->Seen.Source.Faces, this->X.Faces);
  EXPECT_EQ(this->Seen.Source.Normals.Size(), 0);
}

TEST_F(SurfaceLoss, AnyOtherLossGetsBarePoints)
{
  this->Bind(false).Evaluate(this->X.Positions, this->X.Normals);
  for (const Measure& seen : { this->Seen.Source, this->Seen.Target })
  {
    EXPECT_TRUE(seen.Faces.empty());
    EXPECT_EQ(seen.Normals.Size(), 0);
    EXPECT_EQ(seen.Dimension(), 2);
  }
  EXPECT_EQ(this->Seen.Target.Size(), 3);
}

TEST_F(SurfaceLoss, FacesAndNormalsOfOtherPointsAreRefused)
{
  EXPECT_THAT([&] { this->Bind(true).Evaluate(this->X.Positions, Subset(this->X.Normals, { 0 })); },
    Refuses("Input"));
  this->Y.Faces[0][1] = 4;
  EXPECT_THAT([&] { this->Bind(true); }, Refuses("Target"));
}
}
}
