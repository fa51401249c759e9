// A table of particles with a header that names its columns.
#pragma once

#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

/// A table that states its columns' units is converted to `units`, or else to the usual ones for their size.
Structure read_csv_table(LineReader& lines, std::optional<UnitSystem> units);

}  // namespace mote
