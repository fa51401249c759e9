#pragma once

#include <numeric>

#include "kernels/core/buffer.hpp"
#include "kernels/core/errors.hpp"
#include "kernels/particles/tag_index.hpp"

namespace mote {

/// Items on the device, grouped by tag and otherwise in the order given.
template <class Item>
class ByTagTable {
 public:
  using Entries = std::vector<std::pair<int32_t, Item>>;

  ByTagTable(Device& device, int32_t tags, const Entries& entries)
      : first_(device, tags + 1), items_(device, entries.size()) {
    if (entries.size() > static_cast<size_t>(std::numeric_limits<int32_t>::max()))
      throw InputError("the particles have too many bonded neighbours for one device");
    std::vector<int32_t> first(tags + 1);
    for (const auto& entry : entries) ++first[entry.first + 1];
    std::partial_sum(first.begin(), first.end(), first.begin());
    first_.upload(first);
    std::vector<Item> items(entries.size());
    for (const auto& [tag, item] : entries) items[first[tag]++] = item;
    items_.upload(items);
  }

  ByTag<Item> view() const { return {first_.data(), items_.data()}; }

 private:
  Buffer<int32_t> first_;
  Buffer<Item> items_;
};

}  // namespace mote
