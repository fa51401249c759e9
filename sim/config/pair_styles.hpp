// Every pair style that a deck can name.
#pragma once

#include "kernels/forces/pair_style_info.hpp"
#include "sim/config/forces_config.hpp"

namespace mote {

const PairStyleInfo& info_of(PairStyle style);
/// A formula's are the names in it. Throws InputError for one that cannot be read.
std::vector<PairParameter> parameters_of(const PairConfig& config);
/// Its column in the log.
std::string energy_name(PairStyle style);
/// The first term with an epsilon and a sigma, which set a system's scales; or null.
const PairConfig* vdw_term_of(const ForcesConfig& forces);

}  // namespace mote
