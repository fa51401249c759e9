// A table of particles with a header that names its columns.
#pragma once

#include "io/support/output_file.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

/// A table that states its columns' units is converted to `units`, or else to the usual ones for their size.
Structure read_csv_table(LineReader& lines, std::optional<UnitSystem> units);
void write_csv_table(OutputFile& file, const System& system, const State& state);

}  // namespace mote
