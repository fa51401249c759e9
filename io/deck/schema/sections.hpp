// The sections whose keys are declared in files of their own. The rest of each file's functions are static
// members of the namespace, not of an unnamed one, so that the codecs' look-up finds them.
#pragma once

#include "io/deck/schema/keys.hpp"
#include "sim/config/config.hpp"

namespace mote {

namespace dim = dimensions;
using Choices = std::vector<std::string>;

inline Choices choices(Axis /*tag*/) { return {"x", "y", "z"}; }

void declare(Section& s, BoxConfig& c);
void declare(Section& s, PartConfig& c);
void declare(Section& s, GroupConfig& c);
void declare(Section& s, ForcesConfig& c);
void declare_pair_terms(Section& s, ForcesConfig& c);
/// All but gravity, which a stage cannot change.
void declare_short_range_terms(Section& s, ForcesConfig& c);
void declare(Section& s, StageConfig& c);
void declare(Section& s, OutputConfig& c);
void declare(Section& s, ObservableConfig& c);
void declare(Section& s, ViewConfig& c);

}  // namespace mote
