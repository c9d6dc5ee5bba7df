// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cmath>
#include <locale>
#include <sstream>
#include <stdexcept>
#include <string>

namespace monge
{
/// Joins its arguments into a message.
template <class... Parts>
std::string Text(const Parts&... parts)
{
  std::ostringstream stream;
  stream.imbue(std::locale::classic());
  (stream << ... << parts);
  return stream.str();
}

/// Something the user can mend. The message names the input, the cause and the way out.
class InvalidInput : public std::runtime_error
{
public:
  template <class... Parts>
  explicit InvalidInput(const Parts&... parts)
    : std::runtime_error(Text(parts...))
  {
  }
};

/// A GPU is missing, out of memory or has failed.
class DeviceError : public std::runtime_error
{
public:
  using std::runtime_error::runtime_error;
};

/// The progress callback asked to stop.
class Aborted : public std::runtime_error
{
public:
  Aborted()
    : std::runtime_error("Aborted.")
  {
  }
};

inline void RequirePositive(const char* name, double value, const char* hint = "")
{
  if (!(value > 0 && std::isfinite(value)))
  {
    throw InvalidInput(name, " must be positive and finite, but is ", value, ".", hint);
  }
}

inline void RequireNonNegative(const char* name, double value)
{
  if (!(value >= 0 && std::isfinite(value)))
  {
    throw InvalidInput(name, " must be finite and not negative, but is ", value, ".");
  }
}
}
