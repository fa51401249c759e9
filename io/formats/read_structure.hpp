// Reads a file of particles in any format.
#pragma once

#include "io/formats/common/file_format.hpp"

namespace mote {

/// Returns the first kilobytes in lower case, or nothing for a pipe, where looking would use them up.
std::string start_of_text(const std::filesystem::path& path);

/// Looks into the file as well as at its name, since those of Gadget and LAMMPS go by any name. Throws
/// InputError.
const FileFormat& format_of_input(const std::filesystem::path& path);

/// Reads the last frame by default. A file whose units are no system of ours is converted to `units`; in
/// those of atoms, an element's name gives a mass where the file has none. With `ranks`, each gets a share of
/// the rows for put_in_order(). Throws InputError.
Structure read_structure(const std::filesystem::path& path, std::optional<int64_t> frame = std::nullopt,
                         std::optional<UnitSystem> units = std::nullopt, Communicator* ranks = nullptr,
                         CosmicLengths lengths = CosmicLengths::physical);

}  // namespace mote
