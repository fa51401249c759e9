#include "sim/neighbors/triad_layout.hpp"
#include <map>
#include "sim/molecules/site_table.hpp"

namespace mote {

namespace {

using TagList = std::vector<int32_t>;

/// Lists the atoms that may share a triad with each: its bonded neighbours and virtual sites, if they are
/// close.
std::vector<TagList> joinable_atoms(const System& system, double cutoff, const SiteTable& sites) {
  std::vector<TagList> joined = bonded_neighbors(system);
  for (const SiteConstruction& construction : sites.constructions) {
    joined[construction.site].push_back(construction.parents.front());
    joined[construction.parents.front()].push_back(construction.site);
  }
  const State& state = system.state;
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    std::erase_if(joined[tag], [&](int32_t other) {
      return norm(state.box.shortest(state.position[other] - state.position[tag])) > 0.3 * cutoff;
    });
  }
  return joined;
}

/// Lists the atoms joined to a root, breadth first, and records the parent of each.
TagList spanning_tree(const std::vector<TagList>& joined, int32_t root, std::vector<int32_t>& parent) {
  TagList tree = {parent[root] = root};
  for (size_t k = 0; k < tree.size(); ++k) {
    for (const int32_t other : joined[tree[k]]) {
      if (parent[other] >= 0) continue;
      parent[other] = tree[k];
      tree.push_back(other);
    }
  }
  return tree;
}

/// Cuts each molecule's spanning tree into triads, from its leaves inward. An atom takes what its branches
/// have left over, and hands on to its parent what does not yet make three.
std::vector<TagList> cut_into_triads(const std::vector<TagList>& joined) {
  std::vector<TagList> triads;
  std::vector<int32_t> parent(joined.size(), -1);
  std::vector<TagList> singles(joined.size());
  std::vector<TagList> pairs(joined.size());
  const auto take = [](TagList& from, size_t count, TagList to = {}) {
    to.insert(to.end(), from.begin(), from.begin() + static_cast<int64_t>(count));
    from.erase(from.begin(), from.begin() + static_cast<int64_t>(count));
    return to;
  };
  for (int32_t root = 0; root < std::ssize(joined); ++root) {
    if (parent[root] >= 0) continue;
    const TagList tree = spanning_tree(joined, root, parent);
    for (size_t k = tree.size(); k-- > 0;) {
      const int32_t atom = tree[k];
      TagList ones = std::move(singles[atom]);
      TagList twos = std::move(pairs[atom]);
      while (!ones.empty() && !twos.empty() && ones.size() + twos.size() > 2)
        triads.push_back(take(ones, 1, take(twos, 2)));
      while (ones.size() > 2) triads.push_back(take(ones, 3));
      while (twos.size() > 2) triads.push_back(take(twos, 2));
      const TagList own = take(twos, twos.size(), take(ones, ones.size(), {atom}));
      if (own.size() == triad_atoms || atom == root) {
        triads.push_back(own);
      } else {
        std::ranges::copy(own, std::back_inserter((own.size() == 1 ? singles : pairs)[parent[atom]]));
      }
    }
  }
  return triads;
}

}  // namespace

double joins_per_atom(const System& system) {
  const Topology& topology = system.topology;
  return static_cast<double>(topology.bonds.size() + topology.named(virtual_site_kind).size()) /
         system.size();
}

bool suits_triad_lists(const System& system, double cutoff) {
  // Tile lists are quicker for single particles, and where the cutoff is short beside a triad's width.
  constexpr double fewest_joins = 0.45;
  constexpr double fewest_neighbors = 100;
  // A packed position's resolution is a share of the box.
  constexpr double most_cutoffs = 64;
  const Box& box = system.state.box;
  const auto suits_axis = [&](int axis) {
    return box.perpendicular_width(axis) >= 2 * cutoff && norm(box.edge(axis)) <= most_cutoffs * cutoff;
  };
  const double neighbors = 4 * half_turn / 3 * std::pow(cutoff / system.spacing_in(box.volume()), 3);
  return box.fully_periodic() && system.dimensions == 3 && system.total() <= TriadEntry::most_slots &&
         std::ranges::all_of(std::array{0, 1, 2}, suits_axis) && neighbors >= fewest_neighbors &&
         joins_per_atom(system) >= fewest_joins;
}

bool have_same_triads(const System& one, const System& other, double cutoff) {
  const SiteTable sites(one);
  return joinable_atoms(one, cutoff, sites) == joinable_atoms(other, cutoff, sites);
}

TriadLayout::TriadLayout(const System& system, double cutoff, std::span<const AtomTraits> atoms,
                         int32_t blank_type, std::span<const SpecialPair> special_pairs) {
  const SiteTable sites(system);
  for (TagList& tags : cut_into_triads(joinable_atoms(system, cutoff, sites))) {
    const auto has_vdw = [&](int32_t tag) { return atoms[tag].has_vdw; };
    const int64_t with_vdw = std::ranges::count_if(tags, has_vdw);
    // Four-site water's own site is the middle of its three charges.
    if (with_vdw < 2)
      std::stable_partition(tags.begin(), tags.end(),
                            [&](int32_t tag) { return with_vdw == 0 ? sites.is_site[tag] : has_vdw(tag); });
    shapes.push_back(tags.size() == 1 ? TriadShape::single
                     : with_vdw < 2   ? TriadShape::vdw_on_first
                                      : TriadShape::any);
    tags.resize(triad_atoms, -1);
    TriadMembers& own = members.emplace_back();
    for (int place = 0; place < triad_atoms; ++place) {
      const int32_t tag = own.tags[place] = tags[place];
      const AtomTraits atom = tag < 0 ? AtomTraits{blank_type, false, false} : atoms[tag];
      own.types |= static_cast<uint32_t>(atom.type) << TriadTypes::type_bits * place |
                   (atom.has_charge ? TriadTypes::has_charge : 0) | (atom.has_vdw ? TriadTypes::has_vdw : 0) |
                   (atom.has_vdw && place > 0 ? TriadTypes::has_vdw_on_arms : 0);
    }
  }
  find_partners(system.size(), special_pairs);
}

void TriadLayout::find_partners(int32_t atoms, std::span<const SpecialPair> special_pairs) {
  constexpr PairFactors excluded{0, 0};
  std::vector<int32_t> place_of(atoms);
  for (int32_t k = 0; k < std::ssize(members) * triad_atoms; ++k) {
    if (const int32_t tag = members[k / triad_atoms].tags[k % triad_atoms]; tag >= 0) place_of[tag] = k;
  }
  std::vector<std::vector<const SpecialPair*>> pairs_of(members.size());
  for (const SpecialPair& pair : special_pairs) pairs_of[place_of[pair.tag] / triad_atoms].push_back(&pair);

  patterns = {Pattern{}};
  std::map<Pattern, int32_t> known{{Pattern{}, 0}};
  for (int32_t id = 0; id < std::ssize(members); ++id) {
    std::map<int32_t, std::pair<TriadPartner, Pattern>> found{{id, {{id}, {}}}};
    for (int atom = 0; atom < triad_atoms; ++atom) found[id].second[atom * (triad_atoms + 1)] = excluded;
    for (const SpecialPair* pair : pairs_of[id]) {
      const auto [other, column] = std::div(place_of[pair->other], triad_atoms);
      const int row = place_of[pair->tag] % triad_atoms;
      if (!TriadTypes::interact(members[id].types, members[other].types)) continue;
      const TriadPartner partner{other, 0, static_cast<std::int8_t>(row), static_cast<std::int8_t>(column)};
      found.try_emplace(other, partner, Pattern{}).first->second.second[row * triad_atoms + column] =
          pair->factors;
    }
    for (auto& [other, entry] : found) {
      auto& [partner, pattern] = entry;
      for (int k = 0; k < std::ssize(pattern); ++k) {
        if (members[id].tags[k / triad_atoms] < 0 || members[other].tags[k % triad_atoms] < 0)
          pattern[k] = excluded;
      }
      const auto [place, is_new] = known.try_emplace(pattern, patterns.size());
      if (is_new) patterns.push_back(pattern);
      partner.pattern = place->second;
      partners.emplace_back(id, partner);
    }
  }
}

}  // namespace mote
