// Each of these pair potentials is just a header in kernels/potentials, all of which CMake includes here.
#pragma once

#include "kernels/potential_headers.hpp"

namespace mote {

template <template <class> class...>
struct PotentialList {};

// clang-format off
using RegisteredPotentials = PotentialList<
    Mie,
    Morse,
    Buckingham,
    Born,
    Yukawa,
    Soft,
    Gaussian>;
// clang-format on

}  // namespace mote
