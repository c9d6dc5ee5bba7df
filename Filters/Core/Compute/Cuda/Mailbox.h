// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Compute/Backend.h"

#include <cstring>

namespace monge::gpu
{
/// Copies to and from a card. Short ones go through pinned memory, in the order of the kernels, so
/// that the host need not wait for them, and one wait serves all that are under way.
template <class Runtime>
class Mailbox
{
public:
  explicit Mailbox(Runtime& runtime)
    : Device(runtime)
    , Memory(runtime.Pin(Capacity))
  {
  }

  void Upload(void* device, const void* host, std::size_t bytes)
  {
    if (bytes > Longest)
    {
      this->Device.Upload(device, host, bytes);
      this->Wait();
    }
    else if (bytes > 0)
    {
      this->Device.Upload(device, std::memcpy(this->Reserve(bytes), host, bytes), bytes);
    }
  }

  Backend::Ticket Post(const std::shared_ptr<void>& host, const void* device, std::size_t bytes)
  {
    if (bytes > Longest)
    {
      this->Device.Download(host.get(), device, bytes);
      this->Wait();
    }
    else if (bytes > 0)
    {
      this->Letters.push_back({ host, this->Reserve(bytes), bytes });
      this->Device.Download(this->Letters.back().Pinned, device, bytes);
      return this->Waits + 1;
    }
    return 0;
  }

  void Await(Backend::Ticket ticket)
  {
    if (ticket > this->Waits)
    {
      this->Wait();
    }
  }

  /// For all that has been given to the card.
  void Wait()
  {
    this->Device.Wait();
    for (const Letter& letter : this->Letters)
    {
      if (const std::shared_ptr<void> host = letter.Host.lock())
      {
        std::memcpy(host.get(), letter.Pinned, letter.Bytes);
      }
    }
    this->Letters.clear();
    this->Used = 0;
    this->Queued = 0;
    ++this->Waits;
  }

  /// In long launches: the work that has been given to the card since the last wait.
  double Queued = 0;

private:
  static constexpr std::size_t Capacity = 1 << 22;
  static constexpr std::size_t Longest = Capacity / 4;

  struct Letter
  {
    std::weak_ptr<void> Host;
    char* Pinned;
    std::size_t Bytes;
  };

  char* Reserve(std::size_t bytes)
  {
    if (this->Used + bytes > Capacity)
    {
      this->Wait();
    }
    char* place = static_cast<char*>(this->Memory.get()) + this->Used;
    this->Used += (bytes + 15) / 16 * 16;
    return place;
  }

  Runtime& Device;
  std::shared_ptr<void> Memory;
  std::size_t Used = 0;
  std::vector<Letter> Letters;
  Backend::Ticket Waits = 0;
};
}
