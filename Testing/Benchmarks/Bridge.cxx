// SPDX-License-Identifier: BSD-3-Clause
// Core behind a C interface, for ours.py. The benchmarks run in the peers' Python, which cannot
// import ParaView's VTK.

#include "BareLoop.h"
#include "CountingBackend.h"

#include "Flows/GradientFlow.h"
#include "Losses/ClosestPoint.h"
#include "Losses/ExactTransport.h"
#include "Losses/FixedSinkhorn.h"
#include "Losses/GaussianMixture.h"
#include "Losses/KernelNorm.h"
#include "Shapes/Collection.h"
#include "Transport/TiledSoftMin.h"

#include <chrono>
#include <iostream>

using namespace monge;

/// Mirrored by Request in ours.py.
struct Request
{
  const char* Loss;
  const double* X;
  const double* Y;
  const double* A;
  const double* B;
  int Rows;
  int Columns;
  int Dimension;
  int Threads;
  int Steps; ///< Of a flow, or 0.
  int UseDouble;
  double Length;
  double Reach;
  double Tolerance;
  double* Velocity;
  double Value;
  int Iterations;
  testing::Tally* Counts; ///< If given, the work is counted as a GPU would get it.
};

namespace
{
Measure MeasureOf(const double* points, const double* weights, int count, int dimension)
{
  Measure measure{ Points(count, dimension), { weights, weights + count } };
  std::copy_n(points, measure.Positions.Values.size(), measure.Positions.Values.begin());
  return measure;
}

LossRecipe RecipeOf(const Request& request)
{
  SinkhornOptions sinkhorn{ .Blur = request.Length };
  sinkhorn.Tolerance = request.Tolerance > 0 ? request.Tolerance : sinkhorn.Tolerance;
  if (request.Reach > 0)
  {
    sinkhorn.Reach = request.Reach;
  }
  const auto kernel = [&](Profile shape, double smoothing)
  {
    return KernelNorm(
      { .Shape = shape, .Scale = request.Length, .Smoothing = smoothing }, request.Tolerance);
  };
  const std::map<std::string, LossRecipe> recipes{ { "sinkhorn", Sinkhorn(sinkhorn) },
    { "fixed", FixedSinkhorn(sinkhorn) }, { "exact", ExactTransport() }, { "chamfer", Chamfer() },
    { "mixture", GaussianMixture(request.Length, request.Tolerance) },
    { "gaussian", kernel(Profile::Gaussian, 0) },
    { "exponential", kernel(Profile::Exponential, 1e-5) },
    { "energy", kernel(Profile::Energy, 1e-5) } };
  return recipes.at(request.Loss);
}

template <class F>
double Seconds(const F& f)
{
  const auto start = std::chrono::steady_clock::now();
  f();
  return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
}

/// Calls f(backend, source, target), which returns seconds. A failure gives -1.
template <class F>
double Serve(const Request& request, const F& f)
{
  try
  {
    Context context(request.Threads);
    return f(*(request.Counts != nullptr ? testing::MakeCountingBackend(context, *request.Counts)
                                         : MakeCpuBackend(context)),
      MeasureOf(request.X, request.A, request.Rows, request.Dimension),
      MeasureOf(request.Y, request.B, request.Columns, request.Dimension));
  }
  catch (const std::exception& error)
  {
    std::cerr << error.what() << '\n';
    return -1;
  }
}

/// One soft-minimum over all pairs, at a blur so wide that no batch is skipped.
double TimeAllPairs(const Request& request, bool withGradient)
{
  return Serve(request,
    [&](Backend& backend, const Measure& x, const Measure& y)
    {
      const Sites rows(backend, x);
      const Sites columns(backend, y);
      const Vector level = backend.Zeros(y.Size());
      Vector out = backend.Allocate(x.Size());
      TiledSoftMin soft(backend, rows, columns, {}, { .Single = true });
      return withGradient ? Seconds([&] { soft.ApplyWithSlopes(level); })
                          : Seconds([&] { soft.Apply(level, out); });
    });
}
}

/// The loss with its gradient, from unsorted points; or a flow played to its end, and its last
/// frame's.
extern "C" double TimeLoss(Request* request)
{
  return Serve(*request,
    [&](Backend& backend, const Measure& x, const Measure& y)
    {
      const LossRecipe recipe = RecipeOf(*request);
      const ComparisonOptions options{ .LengthsAre = Lengths::Absolute,
        .PairTerms = request->UseDouble != 0 ? Precision::Double : Precision::Automatic };
      Evaluation result;
      const double seconds = Seconds(
        [&]
        {
          if (request->Steps == 0)
          {
            result = Comparison(backend, recipe, x, y, options).Evaluate(x.Positions);
            return;
          }
          GradientFlow flow(backend, recipe, x, y, options,
            { .TimeStep = 0.05, .Duration = 0.05 * request->Steps });
          for (int step = 0; step < request->Steps; ++step)
          {
            flow.At(step);
          }
          result.Velocity = flow.At(request->Steps).Velocity;
          result.Details = flow.ReportAt(request->Steps);
        });
      std::copy(result.Velocity.Values.begin(), result.Velocity.Values.end(), request->Velocity);
      request->Value = result.Details.Get<double>("Loss");
      result.Details.Values.try_emplace("Iterations", 0);
      request->Iterations = result.Details.Get<int>("Iterations");
      return seconds;
    });
}

/// Aligns and measures Steps shapes, and links each to Reach neighbors if that is given. X has
/// their vertices, and Y the triangles that they all share.
extern "C" double TimeMatching(Request* request)
{
  return Serve(*request,
    [&](Backend& backend, const Measure& vertices, const Measure& triangles)
    {
      const std::size_t count = vertices.Size() / request->Steps;
      std::vector<Measure> shapes(request->Steps, Uniform(Points(count, 3)));
      for (std::size_t s = 0; s < shapes.size(); ++s)
      {
        std::copy_n(vertices.Positions[s * count], 3 * count, shapes[s].Positions[0]);
        shapes[s].Faces.resize(triangles.Size());
        for (std::size_t t = 0; t < triangles.Size(); ++t)
        {
          std::copy_n(triangles.Positions[t], 3, shapes[s].Faces[t].begin());
        }
      }
      return Seconds(
        [&]
        {
          const CollectionOptions options;
          const Collection collection(backend, shapes, options);
          if (request->Reach > 0)
          {
            collection.Link(
              backend, shapes, options.PointsPerShape, static_cast<int>(request->Reach));
          }
        });
    });
}

extern "C" double TimeSoftMin(Request* request)
{
  return TimeAllPairs(*request, false);
}

extern "C" double TimeDensePass(Request* request)
{
  return TimeAllPairs(*request, true);
}

extern "C" double TimeBareLoop(Request* request)
{
  return Serve(*request,
    [&](Backend& backend, const Measure& x, const Measure& y)
    {
      const auto floats = [&](const Measure& measure)
      {
        const std::vector<double> sorted = backend.Download(Cloud(backend, measure).Coordinates);
        return std::vector<float>(sorted.begin(), sorted.end());
      };
      const std::vector<float> rows = floats(x);
      const std::vector<float> columns = floats(y);
      std::vector<float> sums(x.Size());
      return Seconds(
        [&] { BareLoop(backend.Host(), rows.data(), columns.data(), request->Rows, sums.data()); });
    });
}
