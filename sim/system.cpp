#include "sim/system.hpp"

#include <algorithm>

namespace mote {
namespace {

void count_elsewhere(Links& links, const Slice& slice) {
  if (slice.is_whole()) return;
  std::vector<int64_t> own(links.type_names.size());
  for (const int32_t type : links.type) ++own[type];
  links.elsewhere = slice.sums(own);
  for (size_t type = 0; type < own.size(); ++type) links.elsewhere[type] -= own[type];
}

Links flexible_links(const Links& links, const std::vector<bool>& is_held, const Slice& slice) {
  Links flexible = links.without(is_held);
  count_elsewhere(flexible, slice);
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
  if (slice.is_whole()) return;
  slice = Slice::of(slice.ranks, id.size());
  census.clear();
  census = slice.folded(type_census(), [](const TypeCensus& a, const TypeCensus& b) {
    return TypeCensus{a.count + b.count, std::min(a.lightest, b.lightest), std::max(a.heaviest, b.heaviest)};
  });
  for (Links* links : topology.kinds()) count_elsewhere(*links, slice);
}

Links System::flexible_bonds() const { return flexible_links(topology.bonds, constraints.holds_bond, slice); }

Links System::flexible_angles() const {
  return flexible_links(topology.angles, constraints.holds_angle, slice);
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
  part.slice = slice;
  part.recount();
  if (part.topology.empty()) part.note.constraints.reset();
  return part;
}

}  // namespace mote
