// Picks a file's format by its name.
#pragma once

#include <filesystem>

#include "sim/base/unit_names.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"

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

/// Throws InputError unless write_state() knows this file's format.
void check_writable_format(const std::filesystem::path& path);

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
