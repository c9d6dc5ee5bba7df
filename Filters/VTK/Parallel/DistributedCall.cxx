// SPDX-License-Identifier: BSD-3-Clause
#include "Parallel/DistributedCall.h"

#include "Convert/FromVtk.h"
#include "Convert/ToVtk.h"
#include "Parallel/Pooling.h"
#include "Parallel/Serialization.h"

#include "vtkDataSet.h"
#include "vtkPointData.h"
#include "vtkTable.h"

namespace monge
{
namespace
{
vtkSmartPointer<vtkDataObject> AsOnFirstRank(Communicator& ranks, vtkDataObject* data)
{
  std::string bytes = ranks.Rank == 0 ? ToBytes(data) : "";
  TakeFromFirst(&ranks, true, bytes);
  return FromBytes(bytes);
}

void TakeFirstFields(Communicator& ranks, vtkDataObject* output)
{
  vtkNew<vtkTable> holder;
  holder->GetFieldData()->ShallowCopy(output->GetFieldData());
  output->GetFieldData()->ShallowCopy(AsOnFirstRank(ranks, holder)->GetFieldData());
}

void TakeFirstLeaves(Communicator& ranks, vtkDataObject* output)
{
  for (vtkDataSet* leaf : Leaves(output))
  {
    const vtkSmartPointer<vtkDataObject> first = AsOnFirstRank(ranks, leaf);
    leaf->GetDataObjectType() == first->GetDataObjectType()
      ? leaf->ShallowCopy(first)
      : leaf->GetPointData()->ShallowCopy(first->GetAttributes(vtkDataObject::POINT));
  }
}
}

DistributedCall::DistributedCall(Communicator& communicator, const Call::Connections& inputs,
  const std::vector<ArrayNames>& arrays)
  : Ranks(communicator)
  , Inputs(inputs.size())
{
  for (std::size_t port = 0; port < inputs.size(); ++port)
  {
    for (vtkDataObject* input : inputs[port])
    {
      this->Inputs[port].emplace_back(
        communicator, input, communicator.RoundAlike ? arrays[port] : std::nullopt);
    }
  }
}

void DistributedCall::Run(Call& call, const std::function<void(Call&)>& execute,
  const std::vector<OutputPort>& outputs) const
{
  const auto first = [&](int port)
  {
    const bool connected =
      port >= 0 && port < static_cast<int>(this->Inputs.size()) && !this->Inputs[port].empty();
    return connected ? this->Inputs[port].data() : nullptr;
  };
  Call whole = call;
  for (std::size_t port = 0; port < this->Inputs.size(); ++port)
  {
    for (std::size_t k = 0; k < this->Inputs[port].size(); ++k)
    {
      whole.Inputs[port][k] = this->Inputs[port][k].Whole;
    }
  }
  const int ports = static_cast<int>(call.Outputs.size());
  std::vector<vtkSmartPointer<vtkDataObject>> results(ports);
  for (int port = 0; port < ports; ++port)
  {
    if (const GatheredInput* input = first(outputs[port].Origin);
        input != nullptr && input->Whole->IsA("vtkTable") == 0)
    {
      whole.Outputs[port] = results[port] = NewMovable(input->Whole);
    }
  }

  execute(whole);
  for (int port = 0; port < ports; ++port)
  {
    if (!this->Ranks.RoundAlike)
    {
      TakeFirstFields(this->Ranks, whole.Outputs[port]);
      TakeFirstLeaves(this->Ranks, results[port]);
    }
    if (results[port] != nullptr)
    {
      first(outputs[port].Origin)->KeepOwn(results[port], call.Outputs[port], outputs[port].Moves);
    }
    else if (this->Ranks.Rank > 0)
    {
      KeepFieldsOnly(call.Outputs[port]);
    }
  }
}
}
