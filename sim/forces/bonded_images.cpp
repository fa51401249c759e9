#include "sim/forces/bonded_images.hpp"

#include <fmt/format.h>

#include "sim/forces/force_field.hpp"
#include "sim/parameters/special_pairs.hpp"

namespace mote {
namespace {

/// The most bonds that lie between a pair that is special to any term.
int special_depth(const ForcesConfig& forces, const System& system) {
  if (forces.uses("dihedrals") || system.topology.named(special_pair_kind).total() > 0) return 3;
  const SpecialConfig special = forces.special.value_or(SpecialConfig{});
  int depth = 3;
  const auto is_plain = [&](int apart) {
    return (!forces.needs_lists() || special.lj[apart - 1] == 1) &&
           (!forces.uses("charges") || special.coulomb[apart - 1] == 1);
  };
  while (depth > 0 && is_plain(depth)) --depth;
  return depth;
}

struct BondPath {
  int32_t end, before_end;
  int bonds;
  Vec3d span;
};

}  // namespace

BondedImages::BondedImages(const ForcesConfig& forces, const System& system)
    : system_(&system),
      depth_(special_depth(forces, system)),
      range_(system.topology.bonds.total() == 0 ? 0
             : forces.uses("charges")           ? HUGE_VAL
                                                : list_range_of(forces, system).radius()) {
  const State& state = system.state;
  if (depth_ < 2 || range_ == 0 || !state.box.any_periodic()) return;
  const BondedList& bonds = system.topology.bonds;
  double longest = 0;
  for (size_t bond = 0; bond < bonds.size(); ++bond) {
    longest = std::max(
        longest, norm(state.box.shortest(state.position[bonds[bond][1]] - state.position[bonds[bond][0]])));
  }
  // Bonds vibrate, and soft ones stretch.
  constexpr double margin = 1.3;
  reach_ = margin * depth_ * system.id_range.allreduce_max(longest);
}

bool BondedImages::are_at_risk(const Box& box) const {
  bool is_thin = false;
  for (int axis = 0; axis < 3; ++axis)
    is_thin |= box.periodic(axis) && box.perpendicular_width(axis) < reach_ + std::min(reach_, range_);
  return is_thin;
}

std::optional<std::string> BondedImages::find_too_wide(const State& state) const {
  if (!are_at_risk(state.box)) return std::nullopt;
  const std::vector<std::vector<int32_t>> bonded = bonded_neighbors(*system_);
  for (int32_t tag = 0; tag < system_->size(); ++tag) {
    std::vector<BondPath> paths = {{tag, -1, 0}};
    while (!paths.empty()) {
      const BondPath path = paths.back();
      paths.pop_back();
      const Vec3d edges = state.box.in_edges(path.span);
      for (int axis = 0; axis < 3 && norm(state.box.shortest(path.span)) < range_; ++axis) {
        if (!state.box.periodic(axis) || std::abs(edges[axis]) < 0.5 - 1e-9) continue;
        return fmt::format(
            "particles {} and {} are {} bonds apart but span {:.0f}% of the box along {}, so another "
            "image is as near, and would be excluded or scaled in place of the bonded one; use `replicate` "
            "or a wider box",
            system_->id[tag], system_->id[path.end], path.bonds, 100 * std::abs(edges[axis]), "xyz"[axis]);
      }
      for (size_t k = 0; k < bonded[path.end].size() && path.bonds < depth_; ++k) {
        const int32_t next = bonded[path.end][k];
        const Vec3d bond = state.box.shortest(state.position[next] - state.position[path.end]);
        if (next != path.before_end) paths.push_back({next, path.end, path.bonds + 1, path.span + bond});
      }
    }
  }
  return std::nullopt;
}

}  // namespace mote
