// SPDX-License-Identifier: BSD-3-Clause
#include "vtkMongeSampleInformation.h"

#include "vtkAlgorithm.h"
#include "vtkClientServerStream.h"
#include "vtkCompositeDataSet.h"
#include "vtkDataArray.h"
#include "vtkFieldData.h"
#include "vtkMultiProcessStream.h"
#include "vtkObjectFactory.h"
#include "vtkProcessModule.h"

#include <algorithm>
#include <cmath>
#include <numbers>

namespace
{
/// Over all ranks. Quartiles come out within a percent, and a frame takes milliseconds longer.
constexpr vtkIdType MostDraws = 50000;
}

vtkStandardNewMacro(vtkMongeSampleInformation);

void vtkMongeSampleInformation::SetArray(int port, int association, const char* name)
{
  this->Port = port;
  this->Association = association;
  this->Name = name;
}

void vtkMongeSampleInformation::CopyFromObject(vtkObject* object)
{
  this->Draws.clear();
  auto* algorithm = vtkAlgorithm::SafeDownCast(object);
  if (algorithm == nullptr || this->Port >= algorithm->GetNumberOfOutputPorts())
  {
    return;
  }
  std::vector<vtkDataArray*> arrays;
  vtkIdType total = 0;
  for (vtkDataObject* leaf :
    vtkCompositeDataSet::GetDataSets<vtkDataObject>(algorithm->GetOutputDataObject(this->Port)))
  {
    vtkFieldData* fields = leaf->GetAttributesAsFieldData(this->Association);
    vtkDataArray* array = fields != nullptr ? fields->GetArray(this->Name.c_str()) : nullptr;
    if (array != nullptr && array->GetNumberOfComponents() == 1)
    {
      arrays.push_back(array);
      total += array->GetNumberOfTuples();
    }
  }
  const int ranks = vtkProcessModule::GetProcessModule()->GetNumberOfLocalPartitions();
  const vtkIdType stride = 1 + total * ranks / MostDraws;
  for (vtkDataArray* array : arrays)
  {
    const vtkIdType size = array->GetNumberOfTuples();
    for (vtkIdType k = 0; k * stride < size; ++k)
    {
      // A fixed place in each run would fall on the same columns of a grid.
      const vtkIdType run = std::min(stride, size - k * stride);
      const auto place = static_cast<vtkIdType>(std::fmod(k * std::numbers::phi, 1) * run);
      if (const double value = array->GetComponent(k * stride + place, 0); std::isfinite(value))
      {
        this->Draws.push_back({ value, static_cast<double>(run) });
      }
    }
  }
}

void vtkMongeSampleInformation::AddInformation(vtkPVInformation* other)
{
  if (const auto* sample = vtkMongeSampleInformation::SafeDownCast(other))
  {
    this->Draws.insert(this->Draws.end(), sample->Draws.begin(), sample->Draws.end());
  }
}

void vtkMongeSampleInformation::CopyToStream(vtkClientServerStream* stream)
{
  std::vector<double> numbers;
  for (const Draw& draw : this->Draws)
  {
    numbers.insert(numbers.end(), { draw.Value, draw.Weight });
  }
  stream->Reset();
  *stream << vtkClientServerStream::Reply
          << vtkClientServerStream::InsertArray(numbers.data(), static_cast<int>(numbers.size()))
          << vtkClientServerStream::End;
}

void vtkMongeSampleInformation::CopyFromStream(const vtkClientServerStream* stream)
{
  vtkTypeUInt32 size = 0;
  stream->GetArgumentLength(0, 0, &size);
  std::vector<double> numbers(size);
  stream->GetArgument(0, 0, numbers.data(), size);
  this->Draws.clear();
  for (std::size_t k = 0; k + 1 < numbers.size(); k += 2)
  {
    this->Draws.push_back({ numbers[k], numbers[k + 1] });
  }
}

void vtkMongeSampleInformation::CopyParametersToStream(vtkMultiProcessStream& stream)
{
  stream << this->Port << this->Association << this->Name;
}

void vtkMongeSampleInformation::CopyParametersFromStream(vtkMultiProcessStream& stream)
{
  stream >> this->Port >> this->Association >> this->Name;
}
