// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Parallel/Communicator.h"

#include "vtkDataObject.h"
#include "vtkSmartPointer.h"

#include <optional>

namespace monge
{
using ArrayNames = std::optional<std::vector<std::string>>;

/// An input that is split over the ranks, with all its pieces on each of them. It becomes a
/// list of named blocks of pieces, which a DataView reads as it would on one rank. Tables are
/// joined.
class GatheredInput
{
public:
  /// All ranks must construct it together. If `arrays` are named, the other ranks' data sets come
  /// with only those, and with what says which points count and how they face. Throws InvalidInput
  /// if it would not fit.
  GatheredInput(Communicator& communicator, vtkDataObject* own, const ArrayNames& arrays);

  /// Given a copy of Whole with new arrays or positions, does the same to this rank's own piece.
  void KeepOwn(vtkDataObject* result, vtkDataObject* output, bool moves) const;

  vtkSmartPointer<vtkDataObject> Whole;

private:
  vtkSmartPointer<vtkDataObject> Own;
};

/// Leaves only the field data and the tree of blocks, for a result that another rank holds.
void KeepFieldsOnly(vtkDataObject* output);
}
