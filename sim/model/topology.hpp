// What joins particles.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>
#include "sim/base/named.hpp"
#include "sim/base/vectors.hpp"
#include "sim/model/coefficients.hpp"

namespace mote {

/// All the bonds, or all the angles, and so on.
struct BondedList {
  static constexpr int32_t most_members = 16;
  int32_t arity = 2;
  std::vector<std::string> type_names;  ///< A type without a name goes by its number, from 1.
  std::vector<int32_t> type;            ///< From 0.
  std::vector<int32_t> members;         ///< `arity` for each: tags in a System, indices in a Structure.
  Coefficients coefficients;
  std::vector<int64_t> keys;       ///< In place of `members`, while those may be on other ranks.
  std::vector<int64_t> elsewhere;  ///< In an id range of a System: how many of each type the others have.

  bool operator==(const BondedList&) const = default;
  size_t size() const { return type.size(); }
  /// These two cover all id ranges.
  size_t total() const { return size() + std::accumulate(elsewhere.begin(), elsewhere.end(), int64_t{0}); }
  std::vector<int32_t> used_types() const {
    std::vector<int64_t> counts = elsewhere;
    counts.resize(type_names.size());
    for (const int32_t index : type) ++counts[index];
    return indices_where(counts.size(), [&](int32_t index) { return counts[index] > 0; });
  }
  std::span<const int32_t> operator[](size_t interaction) const {
    return std::span(members).subspan(interaction * arity, arity);
  }
  /// `is_dropped` may be empty.
  BondedList without(const std::vector<bool>& is_dropped) const {
    BondedList kept{arity, type_names, {}, {}, coefficients};
    for (size_t interaction = 0; interaction < size(); ++interaction) {
      if (!is_dropped.empty() && is_dropped[interaction]) continue;
      kept.type.push_back(type[interaction]);
      kept.members.insert(kept.members.end(), (*this)[interaction].begin(), (*this)[interaction].end());
    }
    return kept;
  }
};

/// The kinds that every topology has, though they may be empty, and that most formats can hold.
constexpr std::array<const char*, 4> usual_bonded_kinds = {"bond", "angle", "dihedral", "improper"};

/// The kind of the pairs that have factors of their own, whatever bonds lie between them. A type's
/// coefficients are the factors on the pair terms and on Coulomb's law, and zeros make an exclusion.
constexpr const char* special_pair_kind = "special_pair";

/// Each of this kind is a virtual site and four parents, as in SiteConstruction.
constexpr const char* virtual_site_kind = "virtual_site";

/// Each of this kind is one atom. A type's coefficients are the stiffness along each axis, the radius of a
/// flat bottom, and the vector from the atom to its reference. Only a part has these, and a System has
/// `restraints`.
constexpr const char* position_restraint_kind = "position_restraint";

struct Topology {
  BondedList bonds{2}, angles{3}, dihedrals{4}, impropers{4};
  /// A reader may add further kinds, each under its name in the singular. The term of that name acts on them.
  Named<BondedList> others;

  bool operator==(const Topology&) const = default;
  size_t kind_count() const { return usual_bonded_kinds.size() + others.size(); }
  std::vector<BondedList*> kinds() { return kinds_of<BondedList>(*this); }
  std::vector<const BondedList*> kinds() const { return kinds_of<const BondedList>(*this); }
  std::string name_of(size_t kind) const {
    return kind < usual_bonded_kinds.size() ? usual_bonded_kinds[kind]
                                            : others.at(kind - usual_bonded_kinds.size()).first;
  }
  /// The list is empty if there is no such kind.
  const BondedList& named(std::string_view name) const {
    static const BondedList none;
    for (size_t kind = 0; kind < kind_count(); ++kind) {
      if (name_of(kind) == name) return *kinds()[kind];
    }
    return none;
  }
  bool has_sites() const { return named(virtual_site_kind).total() > 0; }

  bool empty() const {
    return bonds.total() + angles.total() + dihedrals.total() + impropers.total() == 0 &&
           std::ranges::all_of(others, [](const auto& other) { return other.second.total() == 0; });
  }

  /// Returns a topology with the same kinds, types and coefficients.
  Topology without_interactions() const {
    Topology blank;
    for (const auto& other : others) blank.others.emplace_back(other.first, BondedList{});
    for (size_t kind = 0; kind < kind_count(); ++kind) {
      const BondedList& list = *kinds()[kind];
      *blank.kinds()[kind] = {list.arity, list.type_names, {}, {}, list.coefficients};
    }
    return blank;
  }

  /// Gives each member its new index, and drops the bonded interactions in which one of those is negative.
  void renumber(std::span<const int32_t> new_index) {
    for (BondedList* interactions : kinds()) {
      const size_t arity = interactions->arity;
      size_t kept = 0;
      for (size_t interaction = 0; interaction < interactions->size(); ++interaction) {
        bool is_whole = true;
        for (size_t k = 0; k < arity; ++k) {
          const int32_t member = new_index[interactions->members[interaction * arity + k]];
          interactions->members[kept * arity + k] = member;
          is_whole &= member >= 0;
        }
        if (is_whole) interactions->type[kept++] = interactions->type[interaction];
      }
      interactions->type.resize(kept);
      interactions->members.resize(kept * arity);
    }
  }

 private:
  template <class List, class Self>
  static std::vector<List*> kinds_of(Self& self) {
    std::vector<List*> lists = {&self.bonds, &self.angles, &self.dihedrals, &self.impropers};
    for (auto& other : self.others) lists.push_back(&other.second);
    return lists;
  }
};

}  // namespace mote
