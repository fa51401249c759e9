// Many small entries of an archive as a few long ones: their names, types and lengths, and the values of each
// type one after another.
#pragma once

#include "sim/comm/archive.hpp"

namespace mote {

/// Whether an entry of this name holds one stage's results.
bool describes_a_stage(const std::string& name);
/// Whether it is one of the long ones.
bool is_packed(const std::string& name);

/// The long ones that hold all the entries that describe stages.
Archive::Entries packed_stage_entries(const Archive::Entries& entries);
/// Replaces any long ones by what they hold. Throws InputError.
void unpack_entries(Archive::Entries& entries);

}  // namespace mote
