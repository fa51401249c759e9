#pragma once

#include <functional>
#include <map>
#include <memory>

#include "kernels/core/device.hpp"

namespace mote {

/// Turns launch sequences that recur into launch graphs (CUDA graphs). `launches` must only queue work, and
/// between calls to clear() the key must determine all of it: a replay does not call the function.
template <class Key>
class ReplayCache {
 public:
  explicit ReplayCache(Device& device) : device_(device) {}

  void run(const Key& key, const std::function<void()>& launches) {
    if (epoch_ != device_.allocation_epoch()) clear();
    // The first run is direct: it may size scratch space, and many sequences never come back.
    const auto [entry, is_new] = graphs_.try_emplace(key);
    if (!is_new && !entry->second) entry->second = device_.record(launches);
    if (entry->second) return entry->second->replay();
    launches();
  }

  void clear() {
    graphs_.clear();
    epoch_ = device_.allocation_epoch();
  }

 private:
  Device& device_;
  uint64_t epoch_ = 0;
  std::map<Key, std::unique_ptr<LaunchGraph>> graphs_;
};

}  // namespace mote
