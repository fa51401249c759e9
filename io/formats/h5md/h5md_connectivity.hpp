// A trajectory's bonds, angles and torsions. Members are ids under /connectivity, as H5MD has it; the types,
// for which it has no place, are under /parameters/mote.
#pragma once

#include "io/formats/common/hdf5.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// The group of particles must exist. Adds where the data lie to `frozen`.
void write_connectivity(const h5::Handle& file, const System& system, std::vector<Extent>& frozen);

/// The part must have its ids, in order. One of several ranks gets some of the bonded interactions, by key.
/// Throws h5::Error.
void read_connectivity(const h5::Handle& file, Structure& part, WorkShare share);

}  // namespace mote
