#pragma once

#include <algorithm>
#include <unordered_map>

#include "kernels/observe/tracks.hpp"
#include "sim/observables/common/selection.hpp"

namespace mote {

/// Puts the tags of each molecule side by side, where the first of them was, so that id ranges keep that
/// order.
inline std::vector<int32_t> sorted_by_molecule(const System& system, std::vector<int32_t> tags) {
  std::unordered_map<int64_t, int32_t> first_tags;
  for (const int32_t tag : tags) first_tags.try_emplace(system.molecule[tag], tag);
  std::ranges::stable_sort(tags, {}, [&](int32_t tag) {
    return system.molecule[tag] == 0 ? tag : first_tags[system.molecule[tag]];
  });
  return tags;
}

/// Turns a vector for each particle into one for each molecule's centre of mass. A particle in none counts as
/// one.
class MoleculeMeans {
 public:
  /// The tags are sorted by molecule.
  MoleculeMeans(Device& device, const System& system, std::span<const int32_t> tags)
      : device_(device),
        first_slots_(device),
        weights_(device, tags.size()),
        of_particles_(device, 3 * tags.size()) {
    std::vector<int32_t> first_slots = {0};
    std::vector<double> weights(tags.size());
    double mass = 0;
    for (int32_t slot = 0; slot < std::ssize(tags); ++slot) {
      const int64_t molecule = system.molecule[tags[slot]];
      mass += system.mass[tags[slot]];
      if (molecule != 0 && slot + 1 < std::ssize(tags) && system.molecule[tags[slot + 1]] == molecule)
        continue;
      for (int32_t own = first_slots.back(); own <= slot; ++own) weights[own] = system.mass[tags[own]] / mass;
      first_slots.push_back(slot + 1);
      mass = 0;
    }
    first_slots_ = {device, first_slots};
    weights_.upload(weights);
  }

  int32_t count() const { return static_cast<int32_t>(first_slots_.size()) - 1; }
  Vec3Array<double> input() const { return {of_particles_.data(), weights_.size()}; }
  void average_into(Vec3Array<double> target) const {
    device_.for_each({}, count(), AverageTracks{first_slots_.data(), weights_.data(), input(), target});
  }

 private:
  Device& device_;
  Buffer<int32_t> first_slots_;
  Buffer<double> weights_, of_particles_;
};

}  // namespace mote
