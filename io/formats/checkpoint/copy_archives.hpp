// The checkpoint of a deck with `copies`. Each entry of the copies' own archives is one array for them all,
// beside an array of each one's length, so that ten thousand copies make no more datasets than two.
#pragma once

#include <optional>
#include <span>

#include "sim/comm/archive.hpp"
#include "sim/measure/run_result.hpp"

namespace mote {

/// All that is kept of a copy that blew up.
struct LostCopy {
  std::string error;
  RunResult result;  ///< Only how far it got, and where its stages ended.

  Archive saved() const;
  static std::optional<LostCopy> in(const Archive& archive);
};

/// A copy that has not begun is null. The checkpoint's own position is that of the farthest.
void save_copies(Archive& checkpoint, std::span<const Archive* const> copies);
bool holds_copies(const Archive& checkpoint);
/// These two functions throw InputError.
std::vector<std::optional<Archive>> saved_copies(const Archive& checkpoint);
Archive first_sound_copy(const Archive& checkpoint);

/// Gives the checkpoint a new entry, or each of its copies if it has any.
void add_to_each_copy(Archive::Entries& entries, const std::string& name, const Archive::Entry& value);

}  // namespace mote
