// SPDX-License-Identifier: BSD-3-Clause
#include "Record.h"

#include "Base/Error.h"

#include <limits>

namespace monge::bridge
{
namespace
{
template <class T>
std::vector<T> Copied(const Entry& entry)
{
  const auto* first = static_cast<const T*>(entry.Data);
  return { first, first + entry.Rows * std::max<std::int64_t>(entry.Columns, 1) };
}

std::int64_t RowsOf(std::int64_t size, std::int64_t columns)
{
  return size / std::max<std::int64_t>(columns, 1);
}
}

Arguments::Arguments(std::span<const Entry> entries)
{
  for (const Entry& entry : entries)
  {
    this->Entries[entry.Name] = &entry;
  }
}

Arguments Arguments::Under(const std::string& name) const
{
  const std::string prefix = name + ".";
  Arguments inner;
  for (auto entry = this->Entries.lower_bound(prefix);
       entry != this->Entries.end() && entry->first.starts_with(prefix); ++entry)
  {
    inner.Entries[entry->first.substr(prefix.size())] = entry->second;
  }
  return inner;
}

std::vector<Arguments> Arguments::List(const std::string& name) const
{
  std::vector<Arguments> items;
  while (true)
  {
    Arguments item = this->Under(name + "." + std::to_string(items.size()));
    if (item.Entries.empty())
    {
      return items;
    }
    items.push_back(std::move(item));
  }
}

const Entry& Arguments::Find(const std::string& name, Kind kind) const
{
  const auto entry = this->Entries.find(name);
  if (entry == this->Entries.end() || entry->second->Type != kind)
  {
    throw InvalidInput(name, " must be ",
      kind == Kind::Real ? "a number." : (kind == Kind::Text ? "text." : "an array."));
  }
  return *entry->second;
}

double Arguments::Real(const std::string& name) const
{
  return this->Find(name, Kind::Real).Number;
}

std::optional<double> Arguments::UnlessZero(const std::string& name) const
{
  return this->Has(name) && this->Real(name) != 0 ? std::optional(this->Real(name)) : std::nullopt;
}

int Arguments::Integer(const std::string& name) const
{
  const double value = this->Real(name);
  if (!(std::abs(value) <= std::numeric_limits<int>::max() && value == std::round(value)))
  {
    throw InvalidInput(name, " must be a whole number under 2^31, but is ", value, ".");
  }
  return static_cast<int>(value);
}

std::optional<int> Arguments::CountUnlessZero(const std::string& name) const
{
  return this->UnlessZero(name) ? std::optional(this->Integer(name)) : std::nullopt;
}

std::string Arguments::String(const std::string& name) const
{
  const Entry& entry = this->Find(name, Kind::Text);
  return { static_cast<const char*>(entry.Data), static_cast<std::size_t>(entry.Rows) };
}

std::vector<double> Arguments::Reals(const std::string& name) const
{
  return this->Has(name) ? Copied<double>(this->Find(name, Kind::Reals)) : std::vector<double>();
}

std::vector<int> Arguments::Integers(const std::string& name) const
{
  return this->Has(name) ? Copied<int>(this->Find(name, Kind::Integers)) : std::vector<int>();
}

Points Arguments::Matrix(const std::string& name) const
{
  Points points;
  if (this->Has(name))
  {
    points.Dimension = std::max(static_cast<int>(this->Find(name, Kind::Reals).Columns), 1);
    points.Values = this->Reals(name);
  }
  return points;
}

template <class T>
const T& Results::Keep(T value)
{
  const auto kept = std::make_shared<T>(std::move(value));
  this->Storage.push_back(kept);
  return *kept;
}

void Results::Set(const std::string& name, const Report::Value& value)
{
  Entry entry{ this->Keep(name).c_str() };
  std::visit(
    [&]<class T>(const T& content)
    {
      if constexpr (std::is_same_v<T, std::string>)
      {
        entry = { entry.Name, Kind::Text, 0, this->Keep(content).data(), std::ssize(content) };
      }
      else
      {
        entry.Type = std::is_integral_v<T> ? Kind::Integer : Kind::Real;
        entry.Number = static_cast<double>(content);
      }
    },
    value);
  this->Entries.push_back(entry);
}

void Results::Set(const std::string& name, std::vector<double> values, std::int64_t columns)
{
  const std::vector<double>& kept = this->Keep(std::move(values));
  this->Entries.push_back({ this->Keep(name).c_str(), Kind::Reals, 0, kept.data(),
    RowsOf(std::ssize(kept), columns), columns });
}

void Results::Set(const std::string& name, std::vector<int> values, std::int64_t columns)
{
  const std::vector<int>& kept = this->Keep(std::move(values));
  this->Entries.push_back({ this->Keep(name).c_str(), Kind::Integers, 0, kept.data(),
    RowsOf(std::ssize(kept), columns), columns });
}

void Results::Set(const std::string& name, Points values)
{
  this->Set(name, std::move(values.Values), values.Dimension);
}

void Results::SetReport(const std::string& name, const Report& report)
{
  const std::string prefix = name + ".";
  for (const auto& [key, value] : report.Values)
  {
    this->Set(prefix + key, value);
  }
  this->Warn(report.Warnings);
}

void Results::Warn(const std::vector<std::string>& warnings)
{
  for (const std::string& warning : warnings)
  {
    const std::size_t count = this->Warned.Warnings.size();
    this->Warned.Warn(warning);
    if (this->Warned.Warnings.size() > count)
    {
      this->Set(Text("warnings.", count), warning);
    }
  }
}
}
