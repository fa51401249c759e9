#pragma once

#include "io/formats/common/hdf5.hpp"

namespace mote {

/// Returns the type of one of the arrays of AtomNames. A packed name is eight characters, as it lies in
/// memory.
h5::Handle type_for_names(std::string_view array);

}  // namespace mote
