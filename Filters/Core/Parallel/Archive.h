// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include "Base/Error.h"
#include "Base/Measure.h"
#include "Base/Report.h"

#include <cstring>
#include <string_view>
#include <type_traits>

namespace monge
{
/// Values on their way between ranks. One list of calls both packs and unpacks them.
class Archive
{
public:
  /// For packing.
  Archive() = default;

  /// For unpacking. The bytes must outlive it.
  explicit Archive(std::string_view bytes)
    : Unread(bytes)
    , Unpacks(true)
  {
  }

  const std::string& Packed() const { return this->Bytes; }

  template <class... Values>
  void operator()(Values&... values)
  {
    (this->Serialize(values), ...);
  }

  /// Plain values in a row, for which the receiver has made room.
  template <class T>
  void Array(T* values, std::size_t count)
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
  void Serialize(T& value)
  {
    this->Array(&value, 1);
  }

  template <class T>
  void Serialize(std::vector<T>& values)
  {
    std::size_t count = values.size();
    this->Serialize(count);
    values.resize(count);
    if constexpr (std::is_trivially_copyable_v<T>)
    {
      this->Array(values.data(), count);
    }
    else
    {
      std::ranges::for_each(values, [&](T& value) { this->Serialize(value); });
    }
  }

  void Serialize(std::string& text)
  {
    std::size_t count = text.size();
    this->Serialize(count);
    text.resize(count);
    this->Array(text.data(), count);
  }

  void Serialize(Points& points) { (*this)(points.Dimension, points.Values); }
  void Serialize(Measure& measure) { (*this)(measure.Positions, measure.Weights); }

  template <class A, class B>
  void Serialize(std::pair<A, B>& pair)
  {
    (*this)(pair.first, pair.second);
  }

  void Serialize(Report::Value& value)
  {
    std::size_t kind = value.index();
    this->Serialize(kind);
    const Report::Value blanks[] = { 0.0, 0, std::string(), std::int64_t{ 0 } };
    static_assert(std::size(blanks) == std::variant_size_v<Report::Value>);
    value = kind == value.index() ? value : blanks[kind];
    std::visit([&](auto& held) { this->Serialize(held); }, value);
  }

  void Serialize(Report& report)
  {
    std::vector<std::pair<std::string, Report::Value>> values(
      report.Values.begin(), report.Values.end());
    (*this)(values, report.Warnings);
    report.Values = { values.begin(), values.end() };
  }

  std::string Bytes;
  std::string_view Unread;
  bool Unpacks = false;
};
}
