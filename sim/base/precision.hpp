#pragma once

#include "kernels/core/device.hpp"

namespace mote {

/// Calls work(Real{}) with the type in which this precision does its pair arithmetic.
template <class Work>
auto with_real(Precision precision, const Work& work) {
  return precision == Precision::mixed ? work(float{}) : work(double{});
}

}  // namespace mote
