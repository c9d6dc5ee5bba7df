// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <memory>
#include <type_traits>

namespace monge
{
/// Memory of a back end, and the function that frees it.
using Storage = std::unique_ptr<void, std::function<void(void*)>>;

/// An array in a back end's memory. Only that back end may follow Data(). An array of constants
/// can be copied, and the copies share their memory.
template <class T>
class Buffer
{
public:
  Buffer() = default;
  Buffer(Storage storage, std::size_t size)
    : Memory(std::move(storage))
    , Count(size)
  {
  }

  /// Takes over an array that will change no more.
  template <class U, class = std::enable_if_t<std::is_same_v<const U, T> && !std::is_const_v<U>>>
  Buffer(Buffer<U>&& other)
    : Memory(std::move(other.Memory))
    , Count(other.Count)
  {
  }

  T* Data() const { return static_cast<T*>(this->Memory.get()); }
  std::size_t Size() const { return this->Count; }

private:
  template <class U>
  friend class Buffer;

  std::conditional_t<std::is_const_v<T>, std::shared_ptr<void>, Storage> Memory;
  std::size_t Count = 0;
};

using Vector = Buffer<double>;
using SharedVector = Buffer<const double>;
}
