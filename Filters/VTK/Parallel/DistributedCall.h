// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Parallel/GatheredInput.h"
#include "Pipeline/Call.h"

namespace monge
{
/// Lets a filter that knows nothing of ranks run on all of them: each gets the whole inputs, and
/// afterwards keeps its share of the outputs.
class DistributedCall
{
public:
  /// All ranks must construct it together. `arrays` are those that the filter reads, by port.
  DistributedCall(Communicator& communicator, const Call::Connections& inputs,
    const std::vector<ArrayNames>& arrays);

  /// Each rank keeps its own points of an output that has an Origin. Any other is on rank 0, with
  /// its field data on all. Ranks that do not round alike take the first one's results.
  void Run(Call& call, const std::function<void(Call&)>& execute,
    const std::vector<OutputPort>& outputs) const;

private:
  Communicator& Ranks;
  std::vector<std::vector<GatheredInput>> Inputs;
};
}
