// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// Small matrices, and what gives a few sites the covariance of a block of points.

#include "Compute/Step.h"

namespace monge::op
{
struct Matrix
{
  double At[3][3] = {};

  MONGE_PORTABLE static Matrix Identity() { return { { { 1, 0, 0 }, { 0, 1, 0 }, { 0, 0, 1 } } }; }
  MONGE_PORTABLE double Trace() const { return this->At[0][0] + this->At[1][1] + this->At[2][2]; }

  MONGE_PORTABLE double RowTimes(int i, const double* x) const
  {
    return this->At[i][0] * x[0] + this->At[i][1] * x[1] + this->At[i][2] * x[2];
  }

  /// Adds factor x y'.
  MONGE_PORTABLE void AddOuter(double factor, const double* x, const double* y)
  {
    for (int k = 0; k < 9; ++k)
    {
      this->At[k / 3][k % 3] += factor * x[k / 3] * y[k % 3];
    }
  }

  /// Times a symmetric matrix, or the transpose of any.
  MONGE_PORTABLE Matrix operator*(const Matrix& other) const
  {
    Matrix product;
    for (int k = 0; k < 9; ++k)
    {
      product.At[k / 3][k % 3] = this->RowTimes(k / 3, other.At[k % 3]);
    }
    return product;
  }
};

/// A symmetric matrix by its eigenvalues and eigenvectors, from Jacobi's rotations.
class Spectrum
{
public:
  MONGE_PORTABLE explicit Spectrum(const Matrix& matrix)
    : Rest(matrix)
  {
    constexpr int mostSweeps = 8;
    constexpr double negligible = 1e-14;
    const double(&a)[3][3] = this->Rest.At;
    for (int sweep = 0; sweep < mostSweeps &&
         fabs(a[0][1]) + fabs(a[0][2]) + fabs(a[1][2]) > negligible * this->Rest.Trace();
         ++sweep)
    {
      this->Rotate(0, 1);
      this->Rotate(0, 2);
      this->Rotate(1, 2);
    }
  }

  template <class F>
  MONGE_DEVICE Matrix Map(const F& f) const
  {
    Matrix mapped;
    for (int k = 0; k < 3; ++k)
    {
      mapped.AddOuter(f(this->Rest.At[k][k]), this->Vectors.At[k], this->Vectors.At[k]);
    }
    return mapped;
  }

  /// The number of the eigenvalue that has so many above it.
  MONGE_PORTABLE int Ranked(int above) const
  {
    const int top = this->Value(0) >= Greater(this->Value(1), this->Value(2))
      ? 0
      : (this->Value(1) >= this->Value(2) ? 1 : 2);
    const bool inTurn = this->Value((top + 1) % 3) >= this->Value((top + 2) % 3);
    return (top + (inTurn ? above : 3 - above)) % 3;
  }

  MONGE_PORTABLE double Value(int k) const { return this->Rest.At[k][k]; }
  MONGE_PORTABLE const double* Vector(int k) const { return this->Vectors.At[k]; }

private:
  MONGE_PORTABLE void Rotate(int p, int q)
  {
    double(&a)[3][3] = this->Rest.At;
    if (a[p][q] == 0)
    {
      return;
    }
    const double cotangent = (a[q][q] - a[p][p]) / (2 * a[p][q]);
    const double tangent =
      (cotangent < 0 ? -1 : 1) / (fabs(cotangent) + sqrt(1 + Square(cotangent)));
    const double cosine = 1 / sqrt(1 + Square(tangent));
    const auto turn = [&](double& u, double& v)
    {
      const double first = u;
      u = cosine * (first - tangent * v);
      v = cosine * (v + tangent * first);
    };
    const int r = 3 - p - q;
    a[p][p] -= tangent * a[p][q];
    a[q][q] += tangent * a[p][q];
    a[p][q] = a[q][p] = 0;
    turn(a[r][p], a[r][q]);
    a[p][r] = a[r][p];
    a[q][r] = a[r][q];
    for (int d = 0; d < 3; ++d)
    {
      turn(this->Vectors.At[p][d], this->Vectors.At[q][d]);
    }
  }

  Matrix Rest;
  Matrix Vectors = Matrix::Identity(); ///< As rows.
};

/// The normals, as rows, of up to three planes that cut a cloud into even parts: each axis in turn,
/// less what the axes before explain of it. Axes along which little is left, as across a surface,
/// give a row of 0. Principal axes would do too, but differ wildly between two clouds that are
/// close.
MONGE_DEVICE Matrix CuttingPlanes(Matrix covariance)
{
  constexpr double flatVariance = 0.01; // Of the block's.
  const double negligible = flatVariance * covariance.Trace();
  Matrix normals;
  Matrix residuals = Matrix::Identity();
  for (double(&normal)[3] : normals.At)
  {
    // The bias towards early axes keeps sampling noise from deciding between equal ones.
    int axis = 0;
    for (int d = 1; d < 3; ++d)
    {
      axis = covariance.At[d][d] * (4 >> d) > covariance.At[axis][axis] * (4 >> axis) ? d : axis;
    }
    const double variance = covariance.At[axis][axis];
    if (!(variance > negligible))
    {
      break;
    }
    double slopes[3];
    for (int d = 0; d < 3; ++d)
    {
      normal[d] = residuals.At[axis][d];
      slopes[d] = covariance.At[d][axis] / variance;
    }
    residuals.AddOuter(-1, slopes, normal);
    covariance.AddOuter(-variance, slopes, slopes);
  }
  return normals;
}

/// The map that takes points of covariance `held` to `held + lost`. It stretches by at most 2.
MONGE_DEVICE Matrix Stretch(Matrix held, const Matrix& lost)
{
  constexpr double ridge =
    1e-4; // Of the lost variance. It keeps a flat block's covariance invertible.
  for (int d = 0; d < 3; ++d)
  {
    held.At[d][d] += ridge * lost.Trace();
  }
  const Spectrum spectrum(held);
  const Matrix root = spectrum.Map([](double variance) { return sqrt(variance); });
  const Matrix inverse = spectrum.Map([](double variance) { return 1 / sqrt(variance); });
  const Matrix factors = Spectrum(inverse * lost * inverse)
                           .Map([](double share) { return sqrt(1 + Clamp(share, 0.0, 3.0)); });
  const Matrix map = root * factors * inverse;
  return fabs(map.Trace()) < HUGE_VAL ? map : Matrix::Identity();
}
}
