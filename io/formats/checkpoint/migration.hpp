#pragma once

#include "sim/comm/archive.hpp"

namespace mote {

/// Brings the entries of a checkpoint of any released version up to the newest, which is all that other code
/// reads.
void migrate(Archive::Entries& entries, int64_t stored_version);

}  // namespace mote
