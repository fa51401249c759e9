// Every pair style that a deck can name.
#pragma once

#include "kernels/forces/pair_style_info.hpp"
#include "sim/config/forces_config.hpp"

namespace mote {

const PairStyleInfo& info_of(PairStyle style);
/// A formula's parameters are the names in it. Throws InputError if it cannot be parsed.
std::vector<PairParameter> parameters_of(const PairConfig& config);
/// Returns the style's column in the log.
std::string energy_name(PairStyle style);
/// Returns the first term with an epsilon and a sigma, which set a system's scales, or else null.
const PairConfig* vdw_term_of(const ForcesConfig& forces);

}  // namespace mote
