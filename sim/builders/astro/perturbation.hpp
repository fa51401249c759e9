#pragma once

#include "sim/builders/parts/builders.hpp"

namespace mote {

/// The body with its `perturb` applied. Adds each value that it draws to `drawn`. Throws InputError for a
/// range that could leave the body no orbit, whatever the seed.
BodyConfig perturbed(BodyConfig body, uint32_t index, PartRandom random, Named<double>* drawn = nullptr);

}  // namespace mote
