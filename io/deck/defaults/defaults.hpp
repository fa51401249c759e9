#pragma once

#include <vector>

#include "kernels/core/errors.hpp"
#include "sim/config/config.hpp"

namespace mote {

/// Fills the defaults that depend on other keys, and returns what is wrong between keys.
std::vector<KeyError> complete(Config& config);

/// Its share for `system` and `groups`.
void complete_parts(Config& config, std::vector<KeyError>& errors);

/// Its shares for `run` and `observe`.
void complete_stages(Config& config, std::vector<KeyError>& errors);
void complete_observables(Config& config, std::vector<KeyError>& errors);

/// Its share for `dimensions`.
void check_dimensions(const Config& config, std::vector<KeyError>& errors);

/// Its share for `copies` and `tempering`.
void check_copies(const Config& config, std::vector<KeyError>& errors);

/// Its share for constraints and the builder of molecules.
void complete_molecules(Config& config, std::vector<KeyError>& errors);

struct ItemErrors;
void complete_material_stage(const Config& config, StageConfig& stage, const ItemErrors& errors);

constexpr const char* no_temperature = "these units have no temperature: use lj, metal or real";

}  // namespace mote
