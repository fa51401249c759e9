#pragma once

#include <concepts>
#include <utility>

namespace mote {

/// A member of this type has no default, so an initialiser that leaves it out does not compile.
template <class T>
struct Required {
  template <std::convertible_to<T> Given>
  Required(Given given) : value(std::move(given)) {}
  operator T() const { return value; }

  T value;
};

}  // namespace mote
