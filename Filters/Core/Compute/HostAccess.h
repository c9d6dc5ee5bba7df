// SPDX-License-Identifier: BSD-3-Clause
#pragma once

// A back end's memory as the host needs it for an exchange between ranks. A CPU's is not copied.

#include "Compute/Backend.h"
#include "Parallel/Pooling.h"

#include <span>

namespace monge
{
/// Values that the host can read. Those on the back end must outlive it.
template <class T>
class HostValues
{
public:
  HostValues(Backend& backend, const T* values, std::size_t count)
    : Copy(backend.UsesHostMemory() ? std::vector<T>() : *backend.Fetch(values, count))
    , All(backend.UsesHostMemory() ? values : this->Copy.data(), count)
  {
  }
  template <class U>
  HostValues(Backend& backend, const Buffer<U>& buffer)
    : HostValues(backend, buffer.Data(), buffer.Size())
  {
  }
  HostValues(const HostValues&) = delete;
  HostValues& operator=(const HostValues&) = delete;

  const T* Data() const { return this->All.data(); }
  const T& operator[](std::size_t k) const { return this->All[k]; }
  std::span<const T> operator*() const { return this->All; }

private:
  std::vector<T> Copy;
  std::span<const T> All;
};

template <class U>
HostValues(Backend&, const Buffer<U>&) -> HostValues<std::remove_const_t<U>>;

/// Calls edit(span) with the values on the host, and keeps what it writes.
template <class T, class Edit>
void EditOnHost(Backend& backend, T* values, std::size_t count, const Edit& edit)
{
  if (backend.UsesHostMemory())
  {
    return edit(std::span(values, count));
  }
  std::vector<T> copy = *backend.Fetch<T>(values, count);
  edit(std::span(copy));
  backend.UploadBytes(values, copy.data(), count * sizeof(T));
}

/// A result that each rank has computed for itself, as the first has it. They may branch on that.
template <class T>
Later<T> Agreed(Context& host, const Later<T>& own)
{
  return host.Unlike() != nullptr ? OfEach(host.Unlike(), *own)[0] : own;
}

/// Like Upload, but takes the values over if it can.
template <class T>
Buffer<T> Adopt(Backend& backend, std::vector<T> values)
{
  if (!backend.UsesHostMemory() || values.empty())
  {
    return backend.Upload(values);
  }
  auto kept = std::make_shared<std::vector<T>>(std::move(values));
  return { Storage(kept->data(), [kept](void* /*memory*/) { std::vector<T>().swap(*kept); }),
    kept->size() };
}
}
