// Picks a file's format by its name, or by its first bytes.
#pragma once

#include <filesystem>

#include "sim/builders/structure.hpp"
#include "sim/system.hpp"
#include "sim/units.hpp"

namespace mote {

enum class FileFormat { unknown, csv, lammps_data, xyz, lammps_dump, gro, h5md, gadget, checkpoint, deck };

/// Counts a negative frame from the end. Throws InputError if the file has no such frame.
int64_t frame_index(const std::string& file, int64_t wanted, int64_t frames);

constexpr bool has_text_frames(FileFormat format) {
  return format == FileFormat::xyz || format == FileFormat::lammps_dump || format == FileFormat::gro;
}
constexpr bool holds_many_frames(FileFormat format) {
  return has_text_frames(format) || format == FileFormat::h5md;
}

/// As decks, files and the command line spell them, in the order of UnitSystem.
const std::vector<std::string>& unit_system_names();
std::string name_of(UnitSystem units);
std::optional<UnitSystem> unit_system_named(std::string_view name);

FileFormat format_of(const std::filesystem::path& path);
/// Also looks into the file, since Gadget's files and LAMMPS's dumps go by any name.
FileFormat format_of_input(const std::filesystem::path& path);

/// By default the last frame. Gadget and .gro files are converted to `units`, if they are given; in those of
/// atoms, an element's name gives a mass where the file has none. With `ranks`, each gets a share of the rows
/// for put_in_order(). Throws InputError.
Structure read_structure(const std::filesystem::path& path, std::optional<int64_t> frame = std::nullopt,
                         std::optional<UnitSystem> units = std::nullopt, Ranks* ranks = nullptr);

/// For a file that Mote wrote: its types, from names that may be numbers, and its units, from its deck.
void describe_own_structure(Structure& structure, const std::vector<std::string>& type_names,
                            const std::string& deck);

/// What stands for the deck in a file that was converted, and not written by a run.
std::string deck_of_units_alone(UnitSystem units);
/// From the deck that a file holds.
Config config_in_file(const std::string& deck);

/// What a writer needs to know beyond the state.
struct RunDescription {
  const System& system;
  UnitSystem units;
  std::string resolved_deck;
};

/// Throws InputError unless write_state() knows this file's format.
void check_writable_format(const std::filesystem::path& path);
/// Throws InputError for a system that the format cannot hold.
void check_format_fits(FileFormat format, const System& system, std::optional<UnitSystem> units);
void write_state(const std::filesystem::path& path, const RunDescription& run, const State& state);

/// Throws InputError, with `name` and both lines, if an id is used twice.
void check_unique_ids(const std::vector<int64_t>& ids, const std::vector<int64_t>& lines,
                      const std::string& name);

}  // namespace mote
