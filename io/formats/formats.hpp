// Picks a file's format by its name.
#pragma once

#include <filesystem>

#include "sim/builders/structure.hpp"
#include "sim/system.hpp"
#include "sim/units.hpp"

namespace mote {

enum class FileFormat { unknown, csv, lammps_data, h5md, deck };

FileFormat format_of(const std::filesystem::path& path);

/// Throws InputError.
Structure read_structure(const std::filesystem::path& path);

/// What a writer needs to know beyond the state.
struct RunDescription {
  const System& system;
  UnitSystem units;
  std::string resolved_deck;
};

/// Throws InputError unless write_state() knows this file's format.
void check_writable_format(const std::filesystem::path& path);
void write_state(const std::filesystem::path& path, const RunDescription& run, const State& state);

/// Throws InputError, with `name` and both lines, if an id is used twice.
void check_unique_ids(const std::vector<int64_t>& ids, const std::vector<int64_t>& lines,
                      const std::string& name);

}  // namespace mote
