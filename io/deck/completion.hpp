#pragma once

#include <vector>

#include "kernels/core/errors.hpp"
#include "sim/config.hpp"

namespace mote {

/// Fills the defaults that depend on other keys, and returns what is wrong between keys.
std::vector<KeyError> complete(Config& config);

}  // namespace mote
