// SPDX-License-Identifier: BSD-3-Clause
#include "Parallel/GatheredInput.h"

#include "Convert/FromVtk.h"
#include "Convert/ToVtk.h"
#include "Parallel/Pooling.h"
#include "Parallel/Serialization.h"

#include "vtkCellData.h"
#include "vtkDataSet.h"
#include "vtkInformation.h"
#include "vtkMultiBlockDataSet.h"
#include "vtkMultiPieceDataSet.h"
#include "vtkPointData.h"
#include "vtkTable.h"

namespace monge
{
namespace
{
/// All ranks have the same blocks, but any number of pieces of each.
struct SplitBlock
{
  std::string Name;
  std::vector<vtkSmartPointer<vtkDataObject>> Pieces;
};

std::vector<vtkDataObject*> PiecesOf(const NamedBlock& block, vtkDataObject* input)
{
  const std::vector<vtkDataSet*> leaves = Leaves(block.Data);
  const bool hasRows =
    input->IsA("vtkTable") != 0 && input->GetNumberOfElements(vtkDataObject::ROW) > 0;
  return hasRows ? std::vector{ input } : std::vector<vtkDataObject*>(leaves.begin(), leaves.end());
}

vtkSmartPointer<vtkDataObject> WithOnly(vtkDataObject* piece, const ArrayNames& names)
{
  if (!names || piece->IsA("vtkDataSet") == 0)
  {
    return piece;
  }
  const auto copy = vtk::TakeSmartPointer(piece->NewInstance());
  copy->ShallowCopy(piece);
  for (const int kind : { vtkDataObject::POINT, vtkDataObject::CELL })
  {
    vtkDataSetAttributes* arrays = copy->GetAttributes(kind);
    for (int k = arrays->GetNumberOfArrays(); k-- > 0;)
    {
      vtkAbstractArray* array = arrays->GetAbstractArray(k);
      const std::string name = array->GetName() != nullptr ? array->GetName() : "";
      if (array != arrays->GetNormals() && array != arrays->GetGlobalIds() && name != "FiberId" &&
        name != vtkDataSetAttributes::GhostArrayName() && std::ranges::count(*names, name) == 0)
      {
        arrays->RemoveArray(k);
      }
    }
  }
  return copy;
}

void RequireRoom(Communicator& ranks, vtkDataObject* input, const ArrayNames& arrays)
{
  // A piece is held packed and unpacked, and the least of the filters takes this for each point.
  constexpr double copies = 3;
  constexpr double bytesPerPoint = 100;
  double bytes = 0;
  for (const NamedBlock& block : Blocks(input))
  {
    for (vtkDataObject* piece : PiecesOf(block, input))
    {
      bytes += copies * 1024 * static_cast<double>(WithOnly(piece, arrays)->GetActualMemorySize()) +
        bytesPerPoint * static_cast<double>(piece->GetNumberOfElements(vtkDataObject::POINT));
    }
  }
  ranks.RequireRoom(SumOver(&ranks, bytes),
    "This filter takes its whole input to every rank, which",
    "Run fewer ranks on each machine, or thin the input with Mask Points or Pass Arrays.");
}

std::string Pack(vtkDataObject* input, const ArrayNames& arrays)
{
  Archive archive;
  std::vector<NamedBlock> blocks = Blocks(input);
  std::vector<std::size_t> counts(blocks.size());
  std::ranges::transform(
    blocks, counts.begin(), [&](const NamedBlock& block) { return PiecesOf(block, input).size(); });
  archive(counts);
  for (NamedBlock& block : blocks)
  {
    archive(block.Name);
    for (vtkDataObject* piece : PiecesOf(block, input))
    {
      std::string bytes = ToBytes(WithOnly(piece, arrays));
      archive(bytes);
    }
  }
  return archive.Packed();
}

/// A rank's `own` pieces, if these are they, stay the objects that they are.
void Unpack(
  std::string_view packed, const std::vector<vtkDataSet*>& own, std::vector<SplitBlock>& blocks)
{
  Archive archive(packed);
  std::vector<std::size_t> counts;
  archive(counts);
  blocks.resize(std::max(blocks.size(), counts.size()));
  auto next = own.begin();
  for (std::size_t b = 0; b < counts.size(); ++b)
  {
    std::string bytes;
    archive(bytes);
    blocks[b].Name = bytes.empty() ? blocks[b].Name : bytes;
    for (std::size_t k = 0; k < counts[b]; ++k)
    {
      archive(bytes);
      blocks[b].Pieces.push_back(
        next != own.end() ? vtkSmartPointer<vtkDataObject>(*next++) : FromBytes(bytes));
    }
  }
}

vtkSmartPointer<vtkDataObject> JoinTables(const SplitBlock& block)
{
  auto* whole = vtkTable::SafeDownCast(block.Pieces[0]);
  for (std::size_t p = 1; p < block.Pieces.size(); ++p)
  {
    auto* more = vtkTable::SafeDownCast(block.Pieces[p]);
    if (more->GetNumberOfColumns() != whole->GetNumberOfColumns())
    {
      throw InvalidInput("Input: its table has different columns on different ranks.");
    }
    for (vtkIdType row = 0; row < more->GetNumberOfRows(); ++row)
    {
      whole->InsertNextRow(more->GetRow(row));
    }
  }
  return whole;
}
}

GatheredInput::GatheredInput(
  Communicator& communicator, vtkDataObject* own, const ArrayNames& arrays)
  : Own(own)
{
  RequireRoom(communicator, own, arrays);
  std::vector<SplitBlock> blocks;
  const Communicator::Gathered packed = communicator.AllGather(Pack(own, arrays));
  for (int rank = 0; rank < communicator.Size; ++rank)
  {
    Unpack(packed.Parts[rank], rank == communicator.Rank ? Leaves(own) : std::vector<vtkDataSet*>(),
      blocks);
  }
  std::erase_if(blocks, [](const SplitBlock& block) { return block.Pieces.empty(); });
  if (blocks.empty() || own->IsA("vtkTable") != 0)
  {
    this->Whole = blocks.empty() ? this->Own : JoinTables(blocks[0]);
    return;
  }
  vtkNew<vtkMultiBlockDataSet> list;
  for (unsigned b = 0; b < blocks.size(); ++b)
  {
    vtkNew<vtkMultiPieceDataSet> pieces;
    for (vtkDataObject* piece : blocks[b].Pieces)
    {
      pieces->SetPiece(pieces->GetNumberOfPieces(), piece);
    }
    list->SetBlock(b, pieces);
    list->GetMetaData(b)->Set(vtkCompositeDataSet::NAME(), blocks[b].Name);
  }
  this->Whole = own->IsA("vtkPartitionedDataSet") != 0 ? list->GetBlock(0) : list.Get();
}

void GatheredInput::KeepOwn(vtkDataObject* result, vtkDataObject* output, bool moves) const
{
  moves ? CopyInput(this->Own, output) : CopyUnmoved(this->Own, output);
  const std::vector<vtkDataSet*> all = Leaves(this->Whole);
  const std::vector<vtkDataSet*> results = Leaves(result);
  const std::vector<vtkDataSet*> own = Leaves(this->Own);
  const std::vector<vtkDataSet*> outputs = Leaves(output);
  auto place = all.begin();
  for (std::size_t k = 0; k < own.size(); ++k, ++place)
  {
    place = std::find(place, all.end(), own[k]);
    vtkDataSet* done = results.at(place - all.begin());
    if (done->GetDataObjectType() == outputs[k]->GetDataObjectType())
    {
      outputs[k]->ShallowCopy(done);
    }
    outputs[k]->GetPointData()->ShallowCopy(done->GetPointData());
  }
  for (int k = 0; k < result->GetFieldData()->GetNumberOfArrays(); ++k)
  {
    AddField(output, result->GetFieldData()->GetAbstractArray(k));
  }
}

void KeepFieldsOnly(vtkDataObject* output)
{
  const auto empty = vtk::TakeSmartPointer(output->NewInstance());
  if (auto* tree = vtkCompositeDataSet::SafeDownCast(empty))
  {
    tree->CopyStructure(vtkCompositeDataSet::SafeDownCast(output));
  }
  empty->GetFieldData()->ShallowCopy(output->GetFieldData());
  output->Initialize();
  output->ShallowCopy(empty);
}
}
