// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <cmath>
#include <iomanip>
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

/// A share in a message: "4.2%", "37%".
inline std::string Percent(double share)
{
  return Text(std::setprecision(share < 0.995 ? 2 : 3), 100 * share, "%");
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

/// A GPU is out of memory or has failed.
class DeviceError : public std::runtime_error
{
public:
  using std::runtime_error::runtime_error;
};

/// There is no GPU to begin with. The message is the reason, as a clause.
class NoDevice : public DeviceError
{
public:
  using DeviceError::DeviceError;
};

/// There is a GPU, but its driver is too old for this build.
class OldDriver : public NoDevice
{
public:
  using NoDevice::NoDevice;
};

/// The ranks of a Communicator have taken different branches.
class OutOfStep : public std::runtime_error
{
public:
  OutOfStep()
    : std::runtime_error(
        "The ranks have fallen out of step. They must have the same properties and the same files.")
  {
  }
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

/// What to tell the user of a failure.
inline const char* Explain(const std::exception& error)
{
  return dynamic_cast<const std::bad_alloc*>(&error) != nullptr
    ? "There is not enough memory. Use fewer points, or close other data."
    : error.what();
}

inline void RequirePositive(const char* name, double value, const char* hint = "")
{
  if (!(value > 0 && std::isfinite(value)))
  {
    throw InvalidInput(name, " must be positive and finite, but is ", value, ".", hint);
  }
}

inline void RequirePercentile(const char* name, double value)
{
  if (!(value >= 0 && value <= 100))
  {
    throw InvalidInput(name, " must be between 0 and 100, but is ", value, ".");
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
