// A checkpoint on disk: a 512-byte text preamble with the format version and a checksum of the rest, then
// HDF5 with one dataset for each entry of the archive. The checksum is verified before HDF5 reads a byte.
//
// Each stage that has begun has some tens of small entries, and HDF5 is slow to make a dataset. They are
// therefore packed into a few datasets.
#pragma once

#include <filesystem>

#include "sim/comm/archive.hpp"

namespace mote {

constexpr int newest_checkpoint_version = 2;

/// A checkpoint that fails its checksum, as opposed to one that is whole but cannot be used.
class DamagedCheckpoint : public InputError {
 public:
  using InputError::InputError;
};

/// Followers must meanwhile be in Archive::with_divided_entries(). Throws RunError.
void write_checkpoint(const std::filesystem::path& path, const Archive& archive);
/// `in_parts` leaves the long arrays in the file until they are wanted. Throws InputError.
Archive read_checkpoint(const std::filesystem::path& path, bool in_parts = false);
/// Skips the checksum, for a file that another rank has verified.
Archive read_verified_checkpoint(const std::filesystem::path& path, bool in_parts);

/// Brings the entries of any released version up to the newest, which is all that other code reads.
void migrate(Archive::Entries& entries, int64_t stored_version);

}  // namespace mote
