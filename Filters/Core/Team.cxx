// SPDX-License-Identifier: BSD-3-Clause
#include "Team.h"

#include "Error.h"

#include <algorithm>
#include <numeric>

namespace monge
{
std::vector<std::size_t> Team::CallRoll(Status status, std::size_t size, const std::string& message)
{
  struct Answer
  {
    Status State;
    std::size_t Size;
  };
  const Answer own{ status, status >= Status::Failed ? message.size() : size };
  std::vector<Answer> answers(this->Size);
  this->Exchange(reinterpret_cast<const char*>(&own), reinterpret_cast<char*>(answers.data()),
    std::vector<std::size_t>(this->Size, sizeof(Answer)));
  std::vector<std::size_t> sizes(this->Size);
  const auto failed = [](const Answer& answer) { return answer.State >= Status::Failed; };
  const auto first = std::find_if(answers.begin(), answers.end(), failed);
  this->FailureIsKnown = first != answers.end() ||
    std::any_of(answers.begin(), answers.end(), [&](const Answer& a) { return a.State != status; });
  if (!this->FailureIsKnown)
  {
    std::transform(answers.begin(), answers.end(), sizes.begin(), std::mem_fn(&Answer::Size));
    return sizes;
  }
  if (first == answers.end())
  {
    throw OutOfStep();
  }

  std::string reason(first->Size, ' ');
  sizes[first - answers.begin()] = reason.size();
  this->Exchange(message.data(), reason.data(), sizes);
  if (!std::all_of(answers.begin(), answers.end(), failed))
  {
    reason = Text("On rank ", first - answers.begin(), ": ", reason);
  }
  if (first->State == Status::Aborted)
  {
    throw Aborted();
  }
  if (first->State == Status::DeviceFailed)
  {
    throw DeviceError(reason);
  }
  throw std::runtime_error(reason);
}

void Team::Run(const std::function<void()>& work)
{
  this->FailureIsKnown = false;
  try
  {
    work();
  }
  catch (const std::exception& error)
  {
    if (this->FailureIsKnown)
    {
      throw;
    }
    const bool device = dynamic_cast<const DeviceError*>(&error) != nullptr;
    const bool aborted = dynamic_cast<const Aborted*>(&error) != nullptr;
    this->CallRoll(aborted ? Status::Aborted : (device ? Status::DeviceFailed : Status::Failed), 0,
      Explain(error));
  }
  this->CallRoll(Status::Done, 0, {});
}

Team::Gathering Team::AllGather(const std::string& mine)
{
  const std::vector<std::size_t> sizes = this->CallRoll(Status::Sending, mine.size(), {});
  const std::size_t total = std::accumulate(sizes.begin(), sizes.end(), std::size_t{ 0 });
  Gathering all{ std::unique_ptr<char[]>(new char[total]), {} };
  const char* next = all.Memory.get();
  for (const std::size_t size : sizes)
  {
    all.Parts.emplace_back(next, size);
    next += size;
  }
  this->CallRoll(Status::Sending, 0, {}); // Those allocations may have failed somewhere.
  this->Exchange(mine.data(), all.Memory.get(), sizes);
  return all;
}
}
