#include "sim/model/system.hpp"

#include <algorithm>

#include "sim/base/vectors.hpp"

namespace mote {
namespace {

void count_elsewhere(BondedList& interactions, const IdRange& id_range) {
  if (id_range.is_whole()) return;
  std::vector<int64_t> own(interactions.type_names.size());
  for (const int32_t type : interactions.type) ++own[type];
  interactions.elsewhere = id_range.allreduce_sums(own);
  for (size_t type = 0; type < own.size(); ++type) interactions.elsewhere[type] -= own[type];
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

std::vector<int64_t> System::type_counts() const { return mapped(type_census(), &TypeCensus::count); }

void System::allreduce_counts() {
  if (id_range.is_whole()) return;
  id_range = IdRange::of(id_range.ranks, id.size());
  census.clear();
  census = id_range.allreduce(type_census(), [](const TypeCensus& a, const TypeCensus& b) {
    return TypeCensus{a.count + b.count, std::min(a.lightest, b.lightest), std::max(a.heaviest, b.heaviest)};
  });
  for (BondedList* interactions : topology.kinds()) count_elsewhere(*interactions, id_range);
}

BondedList System::collective_flexible(std::string_view kind) const {
  if (kind != "bond" && kind != "angle") return topology.named(kind);
  BondedList kept =
      topology.named(kind).without(kind == "bond" ? constraints.holds_bond : constraints.holds_angle);
  count_elsewhere(kept, id_range);
  return kept;
}

System System::collective_subset(std::span<const int32_t> tags) const {
  const auto pick = [&]<class T>(std::vector<T>& values) {
    keep_only(values, tags);
    // A small group must not hold the memory of the whole system.
    values.shrink_to_fit();
  };
  System part = *this;
  for_each_constant_array(part, pick);
  for (std::vector<Vec3d>* values : {&part.state.position, &part.state.velocity, &part.state.acceleration})
    pick(*values);
  pick(part.state.energy);
  part.state.fields = {};
  part.groups = {};
  part.constraints = {};
  part.restraints = {};
  part.distinct_molecules = nullptr;
  part.entry = std::vector<int32_t>();
  part.first_id_of_part = {};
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

  part.allreduce_counts();
  if (part.topology.empty()) part.note.constraints.reset();
  return part;
}

}  // namespace mote
