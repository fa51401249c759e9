// Joins the parts' bonded interactions, and the coefficients that their files bring.
#pragma once

#include <map>
#include <set>

#include "sim/structure/type_table.hpp"

namespace mote {

/// Appends the values. An empty array takes over their memory, so that a lone part is never copied.
template <class T>
void move_to_end(std::vector<T>& to, std::vector<T>& from) {
  if (to.empty()) {
    to = std::move(from);
  } else {
    to.insert(to.end(), from.begin(), from.end());
  }
}

/// Numbers the part's types, of atoms and of bonded interactions, after those of the earlier parts.
void number_types_after(std::span<const Structure> earlier, Structure& part);

/// Bonded types join as particle types do: by name, or else by number. Where two parts give one type
/// different coefficients, it gets none, and a term that wants them is refused.
class TopologyJoiner {
 public:
  /// Gives the system and every part the same bonded kinds, in one order.
  TopologyJoiner(std::span<Structure> parts, System& system);

  /// Call this for each part once its ids and types are appended. It moves the part's bonded interactions.
  void append(Structure& part, size_t index, TypeTable& types, System& system);
  /// Call once the system's type names are final.
  void finish(System& system, bool has_elements);

 private:
  /// Rows go by the system's type indices until the end, since a later part may give a number its name.
  struct Row {
    size_t part;
    std::vector<int32_t> types;
    Coefficients::Row given;
    bool is_used = true;    ///< The part has particles or bonded interactions of these types.
    bool is_blank = false;  ///< The part has no coefficients for them.
    bool is_built_in = false;
  };
  struct BondedTypes {
    std::vector<std::string> names;  ///< Empty for those that go by number.
    std::map<std::string, int32_t> index_of_name;
    std::vector<Row> rows;

    int32_t index_of(size_t index_in_part, const std::string& name);
  };
  /// For each of a part's types, by number and by name: the system's index, and whether the part uses it.
  using PartTypes = std::map<std::string, std::pair<int32_t, bool>>;

  void append_pairs(const Structure& part, size_t index, TypeTable& types);
  static void add_rows(std::vector<Row>& rows, const Coefficients& given, const PartTypes& own, size_t part);
  /// Says how two rows for the same types differ. The text is empty if either will do.
  std::string disagreement(const Row& first, const Row& later) const;
  Coefficients named_rows(const std::vector<Row>& rows, std::span<const std::string> names,
                          std::string_view kind) const;
  /// Returns nothing if the rows differ in style.
  static std::optional<std::string> common_style(std::span<const Row* const> rows);

  std::vector<BondedTypes> bonded_types_;
  std::vector<Row> pair_rows_;
  std::map<int32_t, TypeLabel> first_labels_;  ///< Of the types that a part gives a mass.
  std::set<int32_t> unlike_types_;             ///< Those that join by number, though their masses differ.
};

}  // namespace mote
