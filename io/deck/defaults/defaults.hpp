#pragma once

#include <vector>

#include "kernels/core/errors.hpp"
#include "sim/config/config.hpp"

namespace mote {

/// Fills the defaults that depend on other keys, and returns what is wrong between keys.
std::vector<KeyError> complete(Config& config);

// These are steps of complete(), in the order in which it takes them.
void complete_parts(Config& config, std::vector<KeyError>& errors);
void complete_cosmology(Config& config, std::vector<KeyError>& errors);
void complete_molecules(Config& config, std::vector<KeyError>& errors);
void complete_stages(Config& config, std::vector<KeyError>& errors);
void complete_observables(Config& config, std::vector<KeyError>& errors);
void check_copies(const Config& config, std::vector<KeyError>& errors);

constexpr const char* no_temperature = "these units have no temperature: use lj, metal or real";

}  // namespace mote
