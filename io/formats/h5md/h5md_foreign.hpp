// The H5MD files of other programs, as versions 1.0 and 1.1 of the specification allow them. These throw
// h5::Error for a damaged file, and InputError for a sound one that Mote cannot use.
#pragma once

#include "io/formats/common/hdf5.hpp"
#include "io/formats/h5md/h5md.hpp"

namespace mote {

int64_t count_foreign_frames(const h5::Handle& file, const std::string& name);
/// The frame is converted to `units` if the file states its own. `name` is the file's, for messages.
Structure read_foreign_frame(const h5::Handle& file, const std::string& name, int64_t frame,
                             std::optional<UnitSystem> units);

}  // namespace mote
