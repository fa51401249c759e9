#include "sim/molecules/whole_molecules.hpp"

namespace mote {

WholeMolecules::WholeMolecules(const Topology& topology, int32_t atoms) : parent_(atoms, -1) {
  std::vector<int32_t> start(atoms + 1);
  const auto for_each_end = [&](const auto& visit) {
    for (const BondedList* list : {&topology.bonds, &topology.named(virtual_site_kind)}) {
      for (size_t k = 0; k < list->size(); ++k) {
        for (const int32_t other : (*list)[k].subspan(1)) {
          visit((*list)[k][0], other);
          visit(other, (*list)[k][0]);
        }
      }
    }
  };
  for_each_end([&](int32_t from, int32_t /*to*/) { ++start[from]; });
  std::partial_sum(start.begin(), start.end(), start.begin());
  std::vector<int32_t> partners(start.back());
  for_each_end([&](int32_t from, int32_t to) { partners[--start[from]] = to; });
  for (int32_t root = 0; root < atoms; ++root) {
    if (parent_[root] >= 0) continue;
    first_.push_back(static_cast<int32_t>(order_.size()));
    order_.push_back(parent_[root] = root);
    for (size_t next = first_.back(); next < order_.size(); ++next) {
      const int32_t tag = order_[next];
      for (int32_t k = start[tag]; k < start[tag + 1]; ++k) {
        if (parent_[partners[k]] >= 0) continue;
        parent_[partners[k]] = tag;
        order_.push_back(partners[k]);
      }
    }
  }
  first_.push_back(atoms);
}

void WholeMolecules::join(std::span<Vec3d> positions, const Box& box) const {
  for (const int32_t tag : order_)
    positions[tag] -= box.shift(box.nearest_image(positions[tag] - positions[parent_[tag]]));
}

void WholeMolecules::wrap(State& state) const {
  join(state.position, state.box);
  for (size_t molecule = 0; molecule < size(); ++molecule) {
    const std::span<const int32_t> tags = (*this)[molecule];
    Vec3d sum;
    for (const int32_t tag : tags) sum += state.position[tag];
    const Vec3d shift = state.box.shift(state.box.image_of(sum * (1 / static_cast<double>(tags.size()))));
    for (const int32_t tag : tags) state.position[tag] -= shift;
  }
}

}  // namespace mote
