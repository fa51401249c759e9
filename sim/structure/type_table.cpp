#include "sim/structure/type_table.hpp"

#include <fmt/format.h>

#include <algorithm>
#include <charconv>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/base/vectors.hpp"

namespace mote {

TypeLabel parse_type_label(std::string_view text) {
  if (!is_plain_text(text)) throw InputError("a type needs a number, or a name on one line in UTF-8");
  if (text.find_first_not_of("0123456789", text.starts_with('-') ? 1 : 0) != std::string_view::npos) {
    return {.name = std::string(text)};
  }
  int32_t number = 0;
  std::from_chars(text.data(), text.data() + text.size(), number);
  if (number < 1 || number > max_types) {
    throw InputError(fmt::format("type {} is out of range: type numbers run from 1 to {}", text, max_types));
  }
  return {.number = number};
}

int32_t find_type(const System& system, std::string_view text) {
  const std::vector<std::string>& names = system.type_names;
  const TypeLabel label = parse_type_label(text);
  if (std::ranges::count(system.numbered_by_chance, label.number - 1) > 0) {
    throw InputError(fmt::format(
        "type {} would be '{}' only because of the order of a file's rows; use the types' names, or "
        "list them in order under 'types'",
        text, names[label.number - 1]));
  }
  if (label.number > 0 && static_cast<size_t>(label.number) <= names.size()) return label.number - 1;
  const auto found = std::find(names.begin(), names.end(), text);
  if (found == names.end()) {
    throw InputError(fmt::format("the system has no type '{}'; {}", text, suggestion(text, names)));
  }
  return static_cast<int32_t>(found - names.begin());
}

void refuse_massless_type(std::string_view name) {
  throw InputError(fmt::format("type {0} has no mass: add types: {{{0}: {{mass: ...}}}}", name));
}

TypeTable::TypeTable(const Named<TypeConfig>& declared, std::span<const std::string> built_in) {
  const auto place = [&](size_t slot, const TypeLabel& label, const TypeConfig& type) {
    grow_to(slot + 1);
    types_[slot] = label;
    declared_[slot] = type;
  };
  for (const auto& [key, type] : declared) {
    const TypeLabel label = parse_type_label(key);
    if (label.number != 0) place(label.number - 1, label, type);
  }
  size_t slot = 0;
  for (const auto& [key, type] : declared) {
    const TypeLabel label = parse_type_label(key);
    if (label.number != 0) continue;
    if (std::find(built_in.begin(), built_in.end(), key) != built_in.end()) {
      unnumbered_.emplace_back(key, type);
      continue;
    }
    while (slot < types_.size() && types_[slot].number != 0) ++slot;
    place(slot++, label, type);
  }
}

void TypeTable::grow_to(size_t count) {
  if (count > max_types) throw InputError(fmt::format("there are more than {} types", max_types));
  types_.resize(std::max(count, types_.size()));
  declared_.resize(types_.size());
}

void TypeTable::reserve_numbers(std::span<const TypeLabel> labels) {
  for (const TypeLabel& label : labels) grow_to(label.number);
}

std::optional<int32_t> TypeTable::known_index(const TypeLabel& label) const {
  const auto named =
      label.name.empty() ? types_.end() : std::ranges::find(types_, label.name, &TypeLabel::name);
  if (named != types_.end()) return named - types_.begin();
  if (label.number == 0 || static_cast<size_t>(label.number) > types_.size()) return std::nullopt;
  // A number that already goes by another name is another type.
  if (!label.name.empty() && !types_[label.number - 1].name.empty()) return std::nullopt;
  return label.number - 1;
}

int32_t TypeTable::index_of(const TypeLabel& label) {
  const int32_t index = known_index(label).value_or(types_.size());
  grow_to(index + 1);
  if (!label.name.empty()) types_[index].name = label.name;
  return index;
}

TypeConfig TypeTable::declared(const TypeLabel& label) const {
  for (const auto& [name, type] : unnumbered_) {
    if (name == label.name) return type;
  }
  const std::optional<int32_t> index = known_index(label);
  return index ? declared_[*index] : TypeConfig{};
}

std::vector<TypeConfig> TypeTable::declared_for_each(const std::vector<TypeLabel>& labels) const {
  return mapped(labels, [&](const TypeLabel& label) { return declared(label); });
}

std::vector<std::string> TypeTable::names() const {
  std::vector<std::string> names;
  names.reserve(types_.size());
  for (const TypeLabel& type : types_) {
    names.push_back(type.name.empty() ? std::to_string(names.size() + 1) : type.name);
  }
  return names;
}

}  // namespace mote
