#pragma once

#include <span>
#include <string_view>

#include "sim/config/config.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// Digits make a number and anything else a name. Throws InputError for a number out of range.
TypeLabel parse_type_label(std::string_view text);

/// The index of a type given by name or number. Throws InputError, with the nearest name, if there is none.
int32_t find_type(const System& system, std::string_view text);

/// Throws InputError, with the remedy.
[[noreturn]] void refuse_massless_type(std::string_view name);

/// The system's types: first those that the deck declares, then those that its parts bring.
class TypeTable {
 public:
  /// A numbered entry is that type. Named entries take the remaining numbers in order, from 1, but for the
  /// `built_in`, which must not take over a file's types.
  explicit TypeTable(const Named<TypeConfig>& declared, std::span<const std::string> built_in = {});

  /// Call for every part before index_of(), so that no new name takes a number that a later part uses.
  void reserve_numbers(std::span<const TypeLabel> labels);
  int32_t index_of(const TypeLabel& label);

  /// What the deck says of this type, which may be nothing.
  TypeConfig declared(const TypeLabel& label) const;
  std::vector<TypeConfig> declared_for_each(const std::vector<TypeLabel>& labels) const;
  std::vector<std::string> names() const;

 private:
  std::optional<int32_t> known_index(const TypeLabel& label) const;
  void grow_to(size_t count);

  std::vector<TypeLabel> types_;
  std::vector<TypeConfig> declared_;  ///< For each of `types_`.
  Named<TypeConfig> unnumbered_;
};

}  // namespace mote
