#include "sim/model/system.hpp"

#include <algorithm>

namespace mote {
namespace {

void count_elsewhere(BondedList& interactions, const IdRange& id_range) {
  if (id_range.is_whole()) return;
  std::vector<int64_t> own(interactions.type_names.size());
  for (const int32_t type : interactions.type) ++own[type];
  interactions.elsewhere = id_range.allreduce_sums(own);
  for (size_t type = 0; type < own.size(); ++type) interactions.elsewhere[type] -= own[type];
}

BondedList flexible_interactions(const BondedList& interactions, const std::vector<bool>& is_held,
                                 const IdRange& id_range) {
  BondedList flexible = interactions.without(is_held);
  count_elsewhere(flexible, id_range);
  return flexible;
}

}  // namespace

std::vector<TypeCensus> System::type_census() const {
  if (!census.empty()) return census;
  std::vector<TypeCensus> types(type_names.size());
  for (size_t tag = 0; tag < type.size(); ++tag) {
    TypeCensus& own = types[type[tag]];
    ++own.count;
    if (!mass.empty())
      own = {own.count, std::min(own.lightest, mass[tag]), std::max(own.heaviest, mass[tag])};
  }
  return types;
}

std::vector<int64_t> System::type_counts() const {
  std::vector<int64_t> counts;
  for (const TypeCensus& own : type_census()) counts.push_back(own.count);
  return counts;
}

void System::recount() {
  if (id_range.is_whole()) return;
  id_range = IdRange::of(id_range.ranks, id.size());
  census.clear();
  census = id_range.allreduce(type_census(), [](const TypeCensus& a, const TypeCensus& b) {
    return TypeCensus{a.count + b.count, std::min(a.lightest, b.lightest), std::max(a.heaviest, b.heaviest)};
  });
  for (BondedList* interactions : topology.kinds()) count_elsewhere(*interactions, id_range);
}

BondedList System::flexible_bonds() const {
  return flexible_interactions(topology.bonds, constraints.holds_bond, id_range);
}

BondedList System::flexible_angles() const {
  return flexible_interactions(topology.angles, constraints.holds_angle, id_range);
}

System System::subset(std::span<const int32_t> tags) const {
  const auto pick = [&]<class T>(const std::vector<T>& values) {
    std::vector<T> picked;
    if (values.empty()) return picked;
    picked.reserve(tags.size());
    for (const int32_t tag : tags) picked.push_back(values[tag]);
    return picked;
  };
  System part{type_names,
              pick(id),
              pick(type),
              pick(mass),
              has_box,
              {state.step, state.time, state.box, pick(state.position), pick(state.velocity),
               pick(state.acceleration), pick(state.energy)},
              numbered_by_chance,
              pick(radius)};
  part.type_softening = type_softening;
  part.molecule = pick(molecule);
  part.charge = pick(charge);
  part.pair_coefficients = pair_coefficients;
  part.dimensions = dimensions;
  part.note = note;
  part.earlier_seed = earlier_seed;
  part.topology = topology;
  if (!topology.empty()) {
    std::vector<int32_t> new_tag(size(), -1);
    for (size_t i = 0; i < tags.size(); ++i) new_tag[tags[i]] = static_cast<int32_t>(i);
    part.topology.renumber(new_tag);
  }
  for (const auto& [name, members] : groups) {
    std::vector<int32_t>& kept = part.groups.emplace_back(name, 0).second;
    for (const int32_t tag : members) {
      const auto found = std::lower_bound(tags.begin(), tags.end(), tag);
      if (found != tags.end() && *found == tag) kept.push_back(static_cast<int32_t>(found - tags.begin()));
    }
  }
  part.id_range = id_range;
  part.recount();
  if (part.topology.empty()) part.note.constraints.reset();
  return part;
}

}  // namespace mote
