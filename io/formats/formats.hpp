// Picks a file's format by its name, or by its first bytes.
#pragma once

#include <filesystem>

#include "sim/builders/structure.hpp"
#include "sim/system.hpp"
#include "sim/unit_names.hpp"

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

constexpr const char* only_some_have_frames =
    "only an H5MD trajectory, an XYZ or .gro file or a LAMMPS dump has frames";

FileFormat format_of(const std::filesystem::path& path);
/// Also looks into the file, since those of Gadget and LAMMPS go by any name.
FileFormat format_of_input(const std::filesystem::path& path);

/// By default the last frame. A file whose units are no system of ours is converted to `units`; in those of
/// atoms, an element's name gives a mass where the file has none. With `ranks`, each gets a share of the rows
/// for put_in_order(). Throws InputError.
Structure read_structure(const std::filesystem::path& path, std::optional<int64_t> frame = std::nullopt,
                         std::optional<UnitSystem> units = std::nullopt, Ranks* ranks = nullptr);

/// What a writer needs to know beyond the state.
struct RunDescription {
  const System& system;
  UnitSystem units;
  std::string resolved_deck;
};

/// Throws InputError, with `name` and both lines, if an id is used twice.
void check_unique_ids(const std::vector<int64_t>& ids, const std::vector<int64_t>& lines,
                      const std::string& name);

}  // namespace mote
