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

  /// For an engine with one replica.
  ReplicaArchives(Archive& only) : items_{{0, only}} {}  // NOLINT(google-explicit-constructor)
  /// In rising order. Restoring needs all of them.
  ReplicaArchives(int32_t replicas, std::vector<Item> items)
      : replicas_(replicas), items_(std::move(items)) {}

  bool restoring() const { return items_.front().archive.restoring(); }
  auto begin() const { return items_.begin(); }
  auto end() const { return items_.end(); }

  /// For what never shares its launches.
  Archive& only() const {
    if (replicas_ != 1) throw std::invalid_argument("this method takes one replica");
    return items_.front().archive;
  }

  /// An array on a device, as words of this type. Each of its planes has an equal share for every replica.
  template <class Word, class T>
  void keep_on(Device& device, const std::string& name, std::span<T> values, size_t planes = 1) const {
    const size_t share = values.size_bytes() / sizeof(Word) / planes / replicas_;
    const int32_t first = items_.front().replica;
    const size_t span = share * (items_.back().replica + 1 - first);
    std::vector<Word> copy(planes * span);
    const auto for_planes = [&](const auto& visit) {
      for (size_t plane = 0; plane < planes; ++plane)
        visit(reinterpret_cast<Word*>(values.data()) + (plane * replicas_ + first) * share,
              copy.data() + plane * span);
    };
    if (!restoring())
      for_planes(
          [&](Word* on_device, Word* on_host) { device.download(on_host, on_device, span * sizeof(Word)); });
    if (!restoring() && items_.size() == 1) return items_.front().archive.put(name, std::move(copy));
    for (const Item& item : items_) {
      Word* const own = copy.data() + (item.replica - first) * share;
      if (restoring()) {
        const Word* const saved = item.archive.array<Word>(name, planes * share).data();
        for (size_t plane = 0; plane < planes; ++plane)
          std::copy_n(saved + plane * share, share, own + plane * span);
      } else {
        std::vector<Word> saved;
        for (size_t plane = 0; plane < planes; ++plane)
          saved.insert(saved.end(), own + plane * span, own + plane * span + share);
        item.archive.put(name, std::move(saved));
      }
    }
    if (restoring())
      for_planes(
          [&](Word* on_device, Word* on_host) { device.upload(on_device, on_host, span * sizeof(Word)); });
  }

 private:
  int32_t replicas_ = 1;
  std::vector<Item> items_;
};

}  // namespace mote
