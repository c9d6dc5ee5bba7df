// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <algorithm>
#include <cstdint>
#include <map>
#include <string>
#include <variant>
#include <vector>

namespace monge
{
/// What a computation says of itself: named scalars, automatic choices and warnings.
struct Report
{
  using Value = std::variant<double, int, std::string, std::int64_t>;

  std::map<std::string, Value> Values;
  std::vector<std::string> Warnings;

  void Set(const std::string& name, Value value) { this->Values[name] = std::move(value); }

  template <class T>
  const T& Get(const std::string& name) const
  {
    return std::get<T>(this->Values.at(name));
  }

  void Warn(const std::string& message)
  {
    if (std::find(this->Warnings.begin(), this->Warnings.end(), message) == this->Warnings.end())
    {
      this->Warnings.push_back(message);
    }
  }

  /// The other's values replace those of the same name.
  void Merge(const Report& other)
  {
    for (const auto& [name, value] : other.Values)
    {
      this->Set(name, value);
    }
    for (const std::string& warning : other.Warnings)
    {
      this->Warn(warning);
    }
  }
};
}
