#pragma once

#include "io/formats/topology/topology_format.hpp"

namespace mote {

/// Returns null if the file's name is not that of a topology.
const TopologyFormat* topology_format_of(const std::filesystem::path& path);

/// Reads a part's `topology` with all that goes with it. Every rank reads it whole, and the leader keeps the
/// rows for put_in_order(). Throws InputError.
Structure read_topology(const PartConfig& recipe, const Config& config, Communicator* ranks);

/// Returns the text of a part's topology with all that it includes, or nothing if its format has no includes.
std::string expanded_topology(const PartConfig& recipe);

/// Reads whichever file a part names. The config must outlive the reader.
StructureReader reader_for(const Config& config, Communicator* ranks = nullptr);

}  // namespace mote
