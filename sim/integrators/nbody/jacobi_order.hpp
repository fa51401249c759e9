#pragma once

#include <span>
#include <vector>

#include "sim/comm/archive.hpp"
#include "sim/model/system.hpp"

namespace mote {

/// The tags in the order of WHFast's Jacobi coordinates: the heaviest body, then the others outward.
std::vector<int32_t> jacobi_order(std::span<const double> masses, const State& state, double constant);

/// A checkpoint that has none was in the order of the tags.
void keep_jacobi_order(Archive& archive, std::span<int32_t> order);

}  // namespace mote
