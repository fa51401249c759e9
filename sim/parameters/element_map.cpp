#include "sim/parameters/element_map.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/base/vectors.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

std::optional<size_t> find_element(const std::string& name, const std::vector<std::string>& in_file) {
  auto found = std::ranges::find(in_file, name);
  if (found == in_file.end())
    found =
        std::ranges::find_if(in_file, [&](const auto& own) { return own.empty() || same_name(own, name); });
  return found == in_file.end() ? std::nullopt : std::optional<size_t>(found - in_file.begin());
}

}  // namespace

std::vector<std::optional<Element>> ElementMap::spread(std::span<const Element> in_file) const {
  return mapped(of_type, [&](size_t place) {
    return place < used.size() ? std::optional(in_file[used[place]]) : std::nullopt;
  });
}

std::vector<std::optional<Element>> ElementMap::spread(std::span<const std::string> in_file) const {
  return spread(
      mapped(in_file, [](const std::string& name) { return element_named(name).value_or(Element{}); }));
}

std::set<std::pair<size_t, size_t>> ElementMap::pairs_of_types(
    const std::function<bool(size_t, size_t)>& test) const {
  std::set<std::pair<size_t, size_t>> pairs;
  for (size_t one = 0; one < of_type.size(); ++one) {
    for (size_t other = 0; other < of_type.size(); ++other) {
      if (std::max(of_type[one], of_type[other]) < std::ssize(used) && test(of_type[one], of_type[other]))
        pairs.emplace(one, other);
    }
  }
  return pairs;
}

std::string ElementMap::names_in(std::span<const std::string> in_file) const {
  return fmt::format("{}", fmt::join(mapped(used, [&](size_t place) { return in_file[place]; }), ", "));
}

ElementMap map_elements(const Named<std::string>& listed, const std::vector<std::string>& in_file,
                        const System& system) {
  std::vector<std::optional<std::string>> wanted(system.type_names.size());
  for (const auto& [type, element] : listed) wanted[find_type(system, type)] = element;
  const std::vector<int64_t> counts = system.type_counts();
  const bool has_one_type = std::count(counts.begin(), counts.end(), 0) + 1 == std::ssize(counts);
  ElementMap map;
  std::vector<size_t> left_out;
  for (size_t type = 0; type < wanted.size(); ++type) {
    map.of_type.push_back(0);
    if (counts[type] == 0) continue;
    const std::string& name = system.type_names[type];
    if (wanted[type] && same_name(*wanted[type], "none")) {
      left_out.push_back(type);
      continue;
    }
    std::optional<size_t> place = find_element(wanted[type].value_or(name), in_file);
    if (!place && wanted[type])
      throw InputError(
          fmt::format("the file has no element '{}'; {}", *wanted[type], suggestion(*wanted[type], in_file)));
    const bool may_be_any = parse_type_label(name).name.empty() || (has_one_type && !element_named(name));
    if (!place && in_file.size() == 1 && may_be_any) place = 0;
    if (!place) {
      throw InputError(
          fmt::format("say which element type {0} is, as in elements: {{{0}: {1}}}. The file has {2}, and "
                      "none leaves a type out",
                      name, in_file.front(), fmt::join(in_file, ", ")));
    }
    const auto known = std::ranges::find(map.used, *place);
    map.of_type.back() = static_cast<int32_t>(known - map.used.begin());
    if (known == map.used.end()) map.used.push_back(*place);
  }
  if (map.used.empty()) throw InputError("every type is left out");
  for (const size_t type : left_out) map.of_type[type] = static_cast<int32_t>(map.used.size());
  map.leaves_some_out = !left_out.empty();
  return map;
}

void check_element_masses(std::span<const std::optional<Element>> of_type,
                          const std::vector<bool>& is_settled, const System& system, const std::string& key) {
  const std::vector<TypeCensus> census = system.type_census();
  for (size_t type = 0; type < census.size(); ++type) {
    const TypeCensus& own = census[type];
    if (own.count == 0 || is_settled[type] || !of_type[type]) continue;
    const double natural = element_named(of_type[type]->symbol).value_or(Element{}).mass;
    const double expected = of_type[type]->mass > 0 ? of_type[type]->mass : natural;
    const auto suits = [&](double mass) {
      // Masses that differ within a type are those of isotopes.
      const double leeway = own.lightest == own.heaviest ? 0.01 * mass : 2.1 + 0.1 * mass;
      return mass - own.lightest <= leeway && own.heaviest - mass <= leeway;
    };
    if (expected == 0 || suits(expected) || suits(natural)) continue;
    const double odd = expected - own.lightest > own.heaviest - expected ? own.lightest : own.heaviest;
    throw KeyError(
        key, fmt::format("type {0} has a mass of {1:g}, but this term takes it for {2}, of mass {3:g}. "
                         "Say which mass is meant, as in types: {{{0}: {{mass: {3:g}}}}}, or correct "
                         "the term's elements",
                         system.type_names[type], odd,
                         of_type[type]->symbol.empty() ? "its element" : of_type[type]->symbol, expected));
  }
}

}  // namespace mote
