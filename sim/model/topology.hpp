// What joins particles, and the coefficients that a file brings with it.
#pragma once

#include <array>
#include <cstdint>
#include <numeric>
#include <span>
#include <string>
#include <vector>

namespace mote {

/// One section of a file's coefficients, kept as text, since only the style says what the words mean.
struct FileCoefficients {
  struct Row {
    std::vector<std::string> types;  ///< By name, or else number. Two for a pair potential, or else one.
    std::vector<std::string> words;

    bool operator==(const Row&) const = default;
  };

  /// Types to which joined parts give different coefficients, and which therefore have no row.
  struct Dispute {
    std::vector<std::string> types;
    std::string reason;

    bool operator==(const Dispute&) const = default;
  };

  std::string
      style;  ///< As the file names it; it may be empty. If it is hybrid, a row may start with its own.
  std::vector<Row> rows;
  std::vector<Dispute> disputes;

  bool operator==(const FileCoefficients&) const = default;
};

/// All the bonds, or all the angles, and so on.
struct BondedList {
  int32_t arity = 2;
  std::vector<std::string> type_names;  ///< A type without a name goes by its number, from 1.
  std::vector<int32_t> type;            ///< From 0.
  std::vector<int32_t> members;         ///< `arity` for each: tags in a System, indices in a Structure.
  FileCoefficients coefficients;
  std::vector<int64_t> keys;       ///< In place of `members`, while those may be on other ranks.
  std::vector<int64_t> elsewhere;  ///< In an id range of a System: how many of each type the others have.

  bool operator==(const BondedList&) const = default;
  size_t size() const { return type.size(); }
  /// These two take in all id ranges.
  size_t total() const { return size() + std::accumulate(elsewhere.begin(), elsewhere.end(), int64_t{0}); }
  std::vector<int32_t> used_types() const {
    std::vector<int64_t> counts = elsewhere;
    counts.resize(type_names.size());
    for (const int32_t index : type) ++counts[index];
    std::vector<int32_t> used;
    for (int32_t index = 0; index < std::ssize(counts); ++index) {
      if (counts[index] > 0) used.push_back(index);
    }
    return used;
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

/// The name of each of Topology::kinds().
constexpr std::array<const char*, 4> bonded_kind_names = {"bond", "angle", "dihedral", "improper"};

struct Topology {
  BondedList bonds{2}, angles{3}, dihedrals{4}, impropers{4};

  bool operator==(const Topology&) const = default;
  std::array<BondedList*, 4> kinds() { return {&bonds, &angles, &dihedrals, &impropers}; }
  std::array<const BondedList*, 4> kinds() const { return {&bonds, &angles, &dihedrals, &impropers}; }

  bool empty() const { return bonds.total() + angles.total() + dihedrals.total() + impropers.total() == 0; }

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
};

}  // namespace mote
