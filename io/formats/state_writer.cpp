#include "io/formats/state_writer.hpp"

#include <fmt/format.h>

#include "io/formats/gadget/gadget.hpp"
#include "io/formats/gromacs/gro.hpp"
#include "io/formats/h5md/h5md.hpp"
#include "io/formats/lammps/lammps_data.hpp"
#include "io/formats/table/csv_table.hpp"
#include "io/formats/text_trajectory.hpp"
#include "io/formats/xyz/xyz.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"

namespace mote {

namespace fs = std::filesystem;

void check_format_fits(FileFormat format, const System& system, std::optional<UnitSystem> units) {
  if (format == FileFormat::lammps_data) check_lammps_data_fits(system);
  if (format == FileFormat::xyz) check_xyz_fits(system);
  if (format == FileFormat::gro) check_gro_fits(system, units);
}

void write_state(const fs::path& path, const RunDescription& run, const State& state) {
  check_writable_format(path);
  if (format_of(path) == FileFormat::gadget) return GadgetWriter(run, {}).write(path, state);
  if (format_of(path) == FileFormat::h5md) {
    replace_file(path, [&](const fs::path& partial) {
      H5mdWriter writer(partial, run, {});
      writer.append(state);
      writer.close();
    });
    return;
  }
  write_text_file(path, [&](OutputFile& file) {
    const FileFormat format = format_of(path);
    if (format == FileFormat::csv) return write_csv_table(file, run.system, state);
    if (format == FileFormat::lammps_data) return write_lammps_data(file, run.system, state);
    write_text_state(file, format, run.system, state, run.units, {});
  });
}

}  // namespace mote
