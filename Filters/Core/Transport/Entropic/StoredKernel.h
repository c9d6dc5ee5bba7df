// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Cpu/KernelMatrix.h"
#include "Transport/TiledSoftMin.h"

namespace monge
{
/// The two soft-minima between clouds of any dimension as products with their Gibbs kernel, which
/// is kept on the host. A potential is absorbed into it, as in Schmitzer's stabilized scaling, and
/// absorbed again when a sum shows that the entries' range no longer holds it.
class StoredKernel
{
public:
  /// Whether the kernel is small enough to keep. A GPU sums all pairs sooner than the host reads
  /// it.
  static bool Fits(const Sites& rows, const Sites& columns, bool single);

  /// All weights are positive. The arguments must outlive it.
  StoredKernel(Backend& backend, const Sites& rows, const Sites& columns,
    const Regularization& regularization);

  SoftMinOperator& ToRows() { return this->RowSide; }
  SoftMinOperator& ToColumns() { return this->ColumnSide; }

private:
  struct Side final : SoftMinOperator
  {
    Side(StoredKernel& kernel, void (StoredKernel::*sum)(const Vector&, Vector&))
      : Kernel(kernel)
      , Sum(sum)
    {
    }
    void Apply(const Vector& g, Vector& out) override { (this->Kernel.*this->Sum)(g, out); }

    StoredKernel& Kernel;
    void (StoredKernel::*Sum)(const Vector&, Vector&);
  };

  void Absorb(std::vector<double> heights);
  void SumRows(const Vector& g, Vector& out);
  void SumColumns(const Vector& f, Vector& out);

  /// Sums the entries times exp((heights - absorbed) / eps) by sum(factors, totals), and turns the
  /// totals into soft-minima. Gives nothing if one is lost under the entries' floor.
  template <class Sum>
  std::vector<double> SoftMinima(std::vector<double> heights, const std::vector<double>& absorbed,
    const std::vector<double>& offsets, const Sum& sum) const;

  Backend& Device;
  const Sites& Rows;
  const Sites& Columns;
  Regularization Settings;
  std::unique_ptr<Backend> HostMemory;
  Buffer<std::byte> Memory;
  cpu::KernelMatrix Matrix;
  /// The entries are exp((RowTerms_i + ColumnTerms_j - cost_ij) / eps).
  std::vector<double> RowTerms;
  std::vector<double> ColumnTerms;
  Side RowSide{ *this, &StoredKernel::SumRows };
  Side ColumnSide{ *this, &StoredKernel::SumColumns };
};

/// HeightsOf, on the host.
std::vector<double> HeightsOf(
  Backend& backend, const Sites& sites, const Vector& potential, double epsilon);
}
