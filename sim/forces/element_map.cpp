#include "sim/forces/element_map.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "sim/builders/type_table.hpp"
#include "sim/elements.hpp"
#include "sim/names.hpp"

namespace mote {
namespace {

std::optional<size_t> find_element(const std::string& name, const std::vector<std::string>& in_file) {
  auto found = std::find(in_file.begin(), in_file.end(), name);
  if (found == in_file.end())
    found = std::find_if(in_file.begin(), in_file.end(),
                         [&](const auto& own) { return own.empty() || same_name(own, name); });
  return found == in_file.end() ? std::nullopt : std::optional<size_t>(found - in_file.begin());
}

}  // namespace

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
    const auto known = std::find(map.used.begin(), map.used.end(), *place);
    map.of_type.back() = static_cast<int32_t>(known - map.used.begin());
    if (known == map.used.end()) map.used.push_back(*place);
  }
  if (map.used.empty()) throw InputError("every type is left out");
  for (const size_t type : left_out) map.of_type[type] = static_cast<int32_t>(map.used.size());
  map.leaves_some_out = !left_out.empty();
  return map;
}

}  // namespace mote
