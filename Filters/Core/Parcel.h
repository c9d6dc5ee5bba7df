// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Error.h"
#include "Measure.h"

#include <cstring>
#include <string_view>
#include <type_traits>

namespace monge
{
/// Values on their way between ranks. One list of calls both packs and unpacks them.
class Parcel
{
public:
  /// For packing.
  Parcel() = default;

  /// For unpacking. The bytes must outlive it.
  explicit Parcel(std::string_view bytes)
    : Unread(bytes)
    , Unpacks(true)
  {
  }

  const std::string& Packed() const { return this->Bytes; }

  template <class... Values>
  void operator()(Values&... values)
  {
    (this->Carry(values), ...);
  }

  /// Plain values in a row, for which the receiver has made room.
  template <class T>
  void Run(T* values, std::size_t count)
  {
    static_assert(std::is_trivially_copyable_v<T>);
    auto* bytes = reinterpret_cast<char*>(values);
    const std::size_t size = count * sizeof(T);
    if (!this->Unpacks)
    {
      this->Bytes.append(bytes, size);
    }
    else if (this->Unread.copy(bytes, size) != size)
    {
      throw OutOfStep();
    }
    else
    {
      this->Unread.remove_prefix(size);
    }
  }

private:
  template <class T>
  void Carry(T& value)
  {
    this->Run(&value, 1);
  }

  template <class T>
  void Carry(std::vector<T>& values)
  {
    std::size_t count = values.size();
    this->Carry(count);
    values.resize(count);
    this->Run(values.data(), count);
  }

  void Carry(std::string& text)
  {
    std::size_t count = text.size();
    this->Carry(count);
    text.resize(count);
    this->Run(text.data(), count);
  }

  void Carry(Points& points) { (*this)(points.Dimension, points.Values); }
  void Carry(Measure& measure) { (*this)(measure.Positions, measure.Weights); }

  std::string Bytes;
  std::string_view Unread;
  bool Unpacks = false;
};
}
