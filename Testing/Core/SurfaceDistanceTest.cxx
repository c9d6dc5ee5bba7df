// SPDX-License-Identifier: BSD-3-Clause
// Distances to faces, against closed forms; and the losses and flows that use faces.

#include "Solids.h"

#include "Flows/GradientFlow.h"
#include "Geometry/Winding.h"
#include "Losses/Paired.h"
#include "Losses/SurfaceDistance.h"
#include "Losses/Varifold.h"

namespace monge::testing
{
namespace
{
using ::testing::DoubleNear;
using ::testing::HasSubstr;
using ::testing::IsEmpty;
using ::testing::Pointwise;

/// The signed distance from the cube [-half, half]^3.
double FromCube(const double* x, double half = 1)
{
  double outside = 0;
  double depth = -HUGE_VAL;
  for (int d = 0; d < 3; ++d)
  {
    outside += Square(std::max(std::abs(x[d]) - half, 0.0));
    depth = std::max(depth, std::abs(x[d]) - half);
  }
  return std::sqrt(outside) + std::min(depth, 0.0);
}

class Deviating : public ::testing::Test
{
protected:
  template <class F>
  void ExpectDistances(const Measure& surface, const F& exact)
  {
    // Turned, so that no face lies along an axis.
    const Deviations found =
      SurfaceDistance(*this->Device, Moved(this->X, Turn(0.7)), Moved(surface, Turn(0.7)));
    std::vector<double> expected(this->X.Size());
    for (std::size_t i = 0; i < expected.size(); ++i)
    {
      expected[i] = exact(this->X.Positions[i]);
    }
    EXPECT_THAT(found.Signed, Pointwise(DoubleNear(1e-13), expected));
    EXPECT_THAT(found.Details.Warnings, IsEmpty());
  }

  Context Host{ 1 };
  std::unique_ptr<Backend> Device = MakeCpuBackend(this->Host);
  Measure X = Box(1500, 3, 1, -2, 4);
};

TEST_F(Deviating, ACubeHasItsClosedFormHoweverItIsCutAndWound)
{
  const auto exact = [](const double* x) { return FromCube(x); };
  for (const int cuts : { 1, 5 })
  {
    Measure cube = Cube(cuts);
    this->ExpectDistances(cube, exact);
    cube.Faces.push_back(cube.Faces[3]);
    cube.Faces.push_back({ 0, 0, 1 });
    for (const std::size_t stride : { 3, 1 })
    {
      for (std::size_t f = 0; f < cube.Faces.size(); f += stride)
      {
        std::swap(cube.Faces[f][0], cube.Faces[f][1]);
      }
      this->ExpectDistances(cube, exact);
    }
  }
}

TEST_F(Deviating, SidesThatShareNoVerticesStillMeet)
{
  Measure patches = Cube(2);
  Measure others = Cube(3);
  patches.Faces.resize(patches.Faces.size() / 2);
  others.Faces.erase(others.Faces.begin(), others.Faces.begin() + std::ssize(others.Faces) / 2);
  Append(patches, others);
  this->ExpectDistances(patches, [](const double* x) { return FromCube(x); });
}

TEST_F(Deviating, ACavityIsOutside)
{
  Measure hollow = Cube(1);
  Append(hollow, Moved(Cube(2), Transform::Scaling(0.6)));
  this->ExpectDistances(
    hollow, [](const double* x) { return std::max(FromCube(x), -FromCube(x, 0.6)); });
}

TEST_F(Deviating, AFlapDebrisAndASharedEdgeLeaveASolidClosed)
{
  Measure touching = Cube(4);
  Append(touching, Moved(Cube(4), Transform::Scaling(1, { 2, 2, 0 })));
  Measure scraps{ .Weights = std::vector(6, 1.0), .Faces = { { 0, 1, 2 }, { 3, 4, 5 } } };
  scraps.Positions.Values = { -1, 0, 0, -1, 0.5, 0, -1.1, 0, 0, 5, 5, 5, 5.1, 5, 5, 5, 5.1, 5 };
  Append(touching, scraps);
  for (const bool insideOut : { false, true })
  {
    for (Triangle& face : touching.Faces)
    {
      std::swap(face[0], face[insideOut ? 1 : 0]);
    }
    const OrientedSurface surface(*this->Device, touching);
    EXPECT_TRUE(surface.Closed);
    EXPECT_NEAR(static_cast<double>(surface.RewoundFaces), insideOut ? 384 : 0, insideOut ? 2 : 0);
  }
}

TEST_F(Deviating, TheTipOfANeedleHasItsSign)
{
  Measure needle{ .Weights = { 1, 1, 1, 1 },
    .Faces = { { 0, 1, 2 }, { 0, 2, 3 }, { 0, 3, 1 }, { 1, 3, 2 } } };
  needle.Positions.Values = { 0, 0, 0, 1e-3, 0, -3, 0, 2e-3, -3, -1e-3, -1e-3, -3 };
  const Deviations found = SurfaceDistance(*this->Device, this->X, needle);
  EXPECT_GT(std::ranges::min(found.Signed), 0);
}

TEST_F(Deviating, ASheetHasNoSignPastItsRim)
{
  Measure sheet = Cube(4);
  std::erase_if(sheet.Faces,
    [&](const Triangle& t)
    { return sheet.Positions[t[0]][2] + sheet.Positions[t[1]][2] + sheet.Positions[t[2]][2] < 3; });
  const Deviations found = SurfaceDistance(*this->Device, this->X, sheet);
  for (std::size_t i = 0; i < this->X.Size(); ++i)
  {
    const double* x = this->X.Positions[i];
    EXPECT_EQ(found.HasSign[i], std::max(std::abs(x[0]), std::abs(x[1])) < 1 ? 1 : 0);
    EXPECT_EQ(found.Signed[i] > 0, x[2] > 1);
  }
  EXPECT_THAT(found.Details.Warnings, ::testing::ElementsAre(HasSubstr("past a rim")));
}

TEST_F(Deviating, TheSurfaceLossPullsToTheNearestPlace)
{
  const Evaluation result =
    Comparison(*this->Device, SurfaceLoss(), this->X, Cube(2)).Evaluate(this->X.Positions);
  double value = 0;
  for (std::size_t i = 0; i < this->X.Size(); ++i)
  {
    const double* x = this->X.Positions[i];
    const double* v = result.Velocity[i];
    const double end[3] = { x[0] + v[0], x[1] + v[1], x[2] + v[2] };
    EXPECT_NEAR(FromCube(end), 0, 1e-13);
    value += this->X.Weights[i] * Square(FromCube(x)) / 2;
  }
  EXPECT_NEAR(result.Value, value, 1e-12);
  EXPECT_THAT(
    [&] { Comparison(*this->Device, SurfaceLoss(), this->X, this->X); }, Refuses("no faces"));
}

TEST_F(Deviating, TheVarifoldsVelocityIsItsGradient)
{
  const Measure x = Moved(Cube(2), Turn(0.3));
  for (const bool oriented : { false, true })
  {
    Comparison loss(
      *this->Device, Varifold(0.3, oriented), x, Mapped(Cube(3), { 1.2, 1, 0.7 }, { 0.1, 0, 0 }));
    const Points velocity = loss.Evaluate(x.Positions).Velocity;
    // All points move as one smooth field does, which keeps the seams closed.
    constexpr double step = 1e-5;
    Points ends[2] = { x.Positions, x.Positions };
    double slope = 0;
    for (std::size_t k = 0; k < velocity.Values.size(); ++k)
    {
      const double move =
        std::sin(2 * x.Positions[k / 3][(k + 1) % 3] + static_cast<double>(k % 3));
      ends[0].Values[k] -= step * move;
      ends[1].Values[k] += step * move;
      slope -= x.Weights[k / 3] * velocity.Values[k] * move;
    }
    // A loss with no length has its gradient in the unit of relative lengths.
    slope /= Square(loss.Evaluate(x.Positions).Details.Get<double>("LengthUnit"));
    const double rise = loss.Evaluate(ends[1]).Value - loss.Evaluate(ends[0]).Value;
    EXPECT_NEAR(rise / (2 * step) / slope, 1, 1e-6);
  }
}

TEST_F(Deviating, ASmoothedFlowKeepsATranslationAndDampsARipple)
{
  Measure target = Moved(this->X, Transform::Scaling(1, { 0.5, 0, -0.25 }));
  for (std::size_t i = 0; i < target.Size(); ++i)
  {
    target.Positions[i][1] += i % 2 == 0 ? 1 : -1;
  }
  GradientFlow flow(*this->Device, Paired(), this->X, target, {}, { .SmoothingWidth = 0.3 });
  const Points& velocity = flow.At(0).Velocity;
  for (std::size_t i = 0; i < target.Size(); ++i)
  {
    EXPECT_NEAR(velocity[i][0], 0.5, 1e-12);
    EXPECT_NEAR(velocity[i][1], 0, 0.2);
    EXPECT_NEAR(velocity[i][2], -0.25, 1e-12);
  }
}
}
}
