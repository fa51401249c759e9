#pragma once

#include <stdexcept>

#include "kernels/core/device.hpp"
#include "sim/comm/archive.hpp"

namespace mote {

/// An archive each for some of an engine's replicas. Each is what that replica would have if it ran alone,
/// so any that stand at the same point can go on together.
class ReplicaArchives {
 public:
  struct Item {
    int32_t replica;
    Archive& archive;
  };

  /// This form is for an engine with one replica.
  ReplicaArchives(Archive& only) : items_{{0, only}} {}  // NOLINT(google-explicit-constructor)
  /// The items are in rising order of replica. Restoring needs all of them.
  ReplicaArchives(int32_t replicas, std::vector<Item> items)
      : replicas_(replicas), items_(std::move(items)) {}

  bool restoring() const { return items_.front().archive.restoring(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

  /// Returns the archive of a lone replica, for the methods that never take several.
  Archive& only() const {
    if (replicas_ != 1) throw std::invalid_argument("this method takes one replica");
    return items_.front().archive;
  }

  /// Saves or restores a device's array as words of this type. The replicas split each plane equally.
  template <class Word, class T>
  void keep_on(Device& device, const std::string& name, std::span<T> values, size_t planes = 1) const {
    const size_t per_replica = values.size_bytes() / sizeof(Word) / planes / replicas_;
    const int32_t first = items_.front().replica;
    const size_t span = per_replica * (items_.back().replica + 1 - first);
    std::vector<Word> copy(planes * span);
    const auto on_device = [&](size_t plane) {
      return reinterpret_cast<Word*>(values.data()) + (plane * replicas_ + first) * per_replica;
    };
    const auto on_host = [&](size_t plane, int32_t replica) {
      return copy.data() + plane * span + (replica - first) * per_replica;
    };
    if (restoring()) {
      for (const Item& item : items_) {
        const Word* const saved = item.archive.array<Word>(name, planes * per_replica).data();
        for (size_t plane = 0; plane < planes; ++plane)
          std::copy_n(saved + plane * per_replica, per_replica, on_host(plane, item.replica));
      }
      for (size_t plane = 0; plane < planes; ++plane)
        device.upload(on_device(plane), on_host(plane, first), span * sizeof(Word));
      return;
    }
    for (size_t plane = 0; plane < planes; ++plane)
      device.download(on_host(plane, first), on_device(plane), span * sizeof(Word));
    if (items_.size() == 1) return items_.front().archive.put(name, std::move(copy));
    for (const Item& item : items_) {
      std::vector<Word> saved;
      for (size_t plane = 0; plane < planes; ++plane)
        saved.insert(saved.end(), on_host(plane, item.replica), on_host(plane, item.replica + 1));
      item.archive.put(name, std::move(saved));
    }
  }

 private:
  int32_t replicas_ = 1;
  std::vector<Item> items_;
};

}  // namespace mote
