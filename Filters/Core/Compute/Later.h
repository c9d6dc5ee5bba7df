// SPDX-License-Identifier: BSD-3-Clause
#pragma once

#include <functional>
#include <memory>

namespace monge
{
/// A value that may still be on its way from a back end. Reading it waits for a GPU, and all
/// that was asked for until then arrives with it. So ask early, and read late.
template <class T>
class Later
{
public:
  Later(T value = T())
    : State(std::make_shared<Shared>(Shared{ std::move(value), nullptr }))
  {
  }

  /// `make` is called at the first reading, if there is one.
  static Later From(std::function<T()> make)
  {
    Later later;
    later.State->Make = std::move(make);
    return later;
  }

  const T& operator*() const
  {
    if (this->State->Make)
    {
      this->State->Value = this->State->Make();
      this->State->Make = nullptr;
    }
    return this->State->Value;
  }

  const T* operator->() const { return &**this; }

  template <class F>
  auto Then(const F& f) const
  {
    return Later<decltype(f(**this))>::From([self = *this, f] { return f(*self); });
  }

private:
  struct Shared
  {
    T Value;
    std::function<T()> Make;
  };

  std::shared_ptr<Shared> State;
};

inline Later<double> operator+(const Later<double>& a, const Later<double>& b)
{
  return a.Then([b](double x) { return x + *b; });
}

inline Later<double> operator*(double factor, const Later<double>& a)
{
  return a.Then([factor](double x) { return factor * x; });
}
}
