// Picks a file's format by its name, or by its first bytes.
#pragma once

#include <filesystem>

#include "sim/builders/structure.hpp"
#include "sim/system.hpp"
#include "sim/units.hpp"

namespace mote {

enum class FileFormat { unknown, csv, lammps_data, h5md, gadget, checkpoint, deck };

FileFormat format_of(const std::filesystem::path& path);
/// Also looks into the file, since Gadget's go by any name.
FileFormat format_of_input(const std::filesystem::path& path);

/// A Gadget file is converted to `units`, if they are given. Throws InputError.
Structure read_structure(const std::filesystem::path& path, std::optional<int64_t> frame = std::nullopt,
                         std::optional<UnitSystem> units = std::nullopt);

/// For a file that Mote wrote: its types, from names that may be numbers, and its units, from its deck.
void describe_own_structure(Structure& structure, const std::vector<std::string>& type_names,
                            const std::string& deck);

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
