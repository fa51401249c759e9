#include "io/formats/checkpoint/checkpoint_file.hpp"
#include "io/formats/checkpoint/copy_archives.hpp"

namespace mote {

void migrate(Archive::Entries& entries, int64_t stored_version) {
  if (stored_version < 2) {
    // With no note, a reader takes what it needs from the stored deck.
    add_to_each_copy(entries, "system/note", std::string());
    // WHFast surveys the orbits at its next step.
    add_to_each_copy(entries, "whfast/crowding", std::vector<int64_t>{0});
  }
  // Hermite starts afresh from the stored particles, if it was stored with no neighbours or multiples.
  if (std::ranges::any_of(entries,
                          [](const auto& own) { return own.first.ends_with("hermite/derivatives"); })) {
    for (auto& [name, entry] : entries) {
      if (name.ends_with("hermite/cycle_time")) entry = std::vector<double>{0};
    }
  }
}

}  // namespace mote
