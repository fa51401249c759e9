#include "sim/builders/joining.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>
#include <charconv>

namespace mote {
namespace {

constexpr size_t no_number = std::numeric_limits<int32_t>::max();

bool goes_by_number(size_t index, const std::string& name) { return name == std::to_string(index + 1); }

/// 1.0 is the same as 1.
bool same_word(const std::string& a, const std::string& b) {
  const auto number = [](const std::string& word) {
    double value = 0;
    const std::from_chars_result read = std::from_chars(word.data(), word.data() + word.size(), value);
    return read.ec == std::errc{} && read.ptr == word.data() + word.size() ? std::optional(value)
                                                                           : std::nullopt;
  };
  return a == b || (number(a) && number(a) == number(b));
}

void append_links(Links& from, std::span<const int32_t> type_index, int32_t first_particle, Links& to) {
  for (int32_t& type : from.type) type = type_index[type];
  for (int32_t& member : from.members) member += first_particle;
  if (to.size() == 0) {
    to.type = std::move(from.type);
    to.members = std::move(from.members);
  } else {
    to.type.insert(to.type.end(), from.type.begin(), from.type.end());
    to.members.insert(to.members.end(), from.members.begin(), from.members.end());
  }
}

/// Their rows begin alike, with epsilon and sigma.
bool is_lennard_jones(const std::string& style) {
  return style == "lj" || style.starts_with("lj/cut") || style.starts_with("lj/charmm");
}

void shift_numbers(FileCoefficients& coefficients, size_t offset) {
  for (FileCoefficients::Row& row : coefficients.rows) {
    for (std::string& type : row.types) {
      if (type.find_first_not_of("0123456789") == std::string::npos)
        type = std::to_string(std::stoul(type) + offset);
    }
  }
}

}  // namespace

void number_types_after(std::span<const Structure> earlier, Structure& part) {
  int32_t atom_types = 0;
  for (const Structure& other : earlier) {
    for (const TypeLabel& label : other.labels) atom_types = std::max(atom_types, label.number);
  }
  for (TypeLabel& label : part.labels) label.number += label.number > 0 ? atom_types : 0;
  shift_numbers(part.pair_coefficients, atom_types);

  for (size_t kind = 0; kind < link_kind_names.size(); ++kind) {
    Links& links = *part.topology.kinds()[kind];
    if (links.type_names.empty()) continue;
    size_t offset = 0;
    for (const Structure& other : earlier) {
      if (!other.has_own_link_types)
        offset = std::max(offset, other.topology.kinds()[kind]->type_names.size());
    }
    std::vector<std::string> names;
    for (size_t type = 0; type < offset + links.type_names.size(); ++type) {
      const bool is_named = type >= offset && !goes_by_number(type - offset, links.type_names[type - offset]);
      names.push_back(is_named ? links.type_names[type - offset] : std::to_string(type + 1));
    }
    links.type_names = std::move(names);
    for (int32_t& type : links.type) type += static_cast<int32_t>(offset);
    shift_numbers(links.coefficients, offset);
  }
}

TopologyJoiner::TopologyJoiner(std::span<const Structure> parts, std::vector<std::string>& warnings)
    : warnings_(warnings) {
  // No name that needs a new number may take one that a later part uses.
  for (const Structure& part : parts) {
    for (size_t kind = 0; kind < link_types_.size(); ++kind) {
      const std::vector<std::string>& given = part.topology.kinds()[kind]->type_names;
      std::vector<std::string>& names = link_types_[kind].names;
      for (size_t type = names.size(); type < given.size(); ++type) {
        if (goes_by_number(type, given[type])) names.resize(type + 1);
      }
    }
  }
}

int32_t TopologyJoiner::LinkTypes::index_of(size_t index_in_part, const std::string& name) {
  if (goes_by_number(index_in_part, name)) return static_cast<int32_t>(index_in_part);
  if (const auto known = index_of_name.find(name); known != index_of_name.end()) return known->second;
  // A number that already goes by another name is another type.
  const bool is_free = index_in_part < names.size() && names[index_in_part].empty();
  const size_t index = is_free ? index_in_part : names.size();
  if (!is_free) names.emplace_back();
  names[index] = name;
  return index_of_name[name] = static_cast<int32_t>(index);
}

void TopologyJoiner::append(Structure& part, size_t index, TypeTable& types, System& system) {
  const auto first_particle = static_cast<int32_t>(system.id.size() - part.size());
  for (size_t kind = 0; kind < link_types_.size(); ++kind) {
    Links& links = *part.topology.kinds()[kind];
    std::vector<int32_t> type_index;
    std::map<std::string, int32_t> index_of;
    for (size_t type = 0; type < links.type_names.size(); ++type) {
      type_index.push_back(
          link_types_[kind].index_of(part.has_own_link_types ? no_number : type, links.type_names[type]));
      index_of[std::to_string(type + 1)] = index_of[links.type_names[type]] = type_index.back();
    }
    append_links(links, type_index, first_particle, *system.topology.kinds()[kind]);
    add_rows(link_types_[kind].coefficients, links.coefficients, index_of, index, link_kind_names[kind]);
  }
  if (part.pair_coefficients.rows.empty()) return;
  std::map<std::string, int32_t> index_of;
  for (const TypeLabel& label : part.labels) {
    index_of[std::to_string(label.number)] = index_of[label.name] = types.index_of(label);
  }
  add_rows(pair_coefficients_, part.pair_coefficients, index_of, index, "pair");
}

void TopologyJoiner::add_rows(Section& section, const FileCoefficients& given,
                              const std::map<std::string, int32_t>& index_of, size_t part,
                              std::string_view kind) {
  if (section.style.empty()) section.style = given.style;
  if (!given.style.empty() && given.style != section.style &&
      !(is_lennard_jones(given.style) && is_lennard_jones(section.style))) {
    warnings_.push_back(fmt::format(
        "system.{}: its {} coefficients are left out, since their style is {} and an earlier part's is {}",
        part, kind, given.style, section.style));
    return;
  }
  for (const FileCoefficients::Row& row : given.rows) {
    std::vector<int32_t> types;
    for (const std::string& name : row.types) {
      if (const auto found = index_of.find(name); found != index_of.end()) types.push_back(found->second);
    }
    if (types.size() == row.types.size()) {
      std::sort(types.begin(), types.end());
      section.rows.push_back({part, std::move(types), row.words});
    } else {
      warnings_.push_back(
          fmt::format("system.{}: the {} coefficients of {} are left out, since the part has no such type",
                      part, kind, fmt::join(row.types, " ")));
    }
  }
}

FileCoefficients TopologyJoiner::named_rows(const Section& section, std::span<const std::string> names,
                                            std::string_view kind) {
  FileCoefficients joined{.style = section.style};
  std::map<std::vector<int32_t>, const Row*> first_rows;
  for (const Row& row : section.rows) {
    std::vector<std::string> types;
    types.reserve(row.types.size());
    for (const int32_t type : row.types) types.push_back(names[type]);
    const Row& first = *first_rows.try_emplace(row.types, &row).first->second;
    if (first.part == row.part) {
      joined.rows.push_back({std::move(types), row.words});
    } else if (!std::equal(row.words.begin(), row.words.end(), first.words.begin(), first.words.end(),
                           same_word)) {
      warnings_.push_back(
          fmt::format("system.{}: its {} coefficients of type {} ({}) give way to those of system.{} ({}); "
                      "types that are meant to differ need different numbers, or names under Type Labels",
                      row.part, kind, fmt::join(types, " "), fmt::join(row.words, " "), first.part,
                      fmt::join(first.words, " ")));
    }
  }
  return joined;
}

void TopologyJoiner::finish(System& system) {
  for (size_t kind = 0; kind < link_types_.size(); ++kind) {
    Links& links = *system.topology.kinds()[kind];
    links.type_names = link_types_[kind].names;
    for (size_t type = 0; type < links.type_names.size(); ++type) {
      if (links.type_names[type].empty()) links.type_names[type] = std::to_string(type + 1);
    }
    links.coefficients = named_rows(link_types_[kind].coefficients, links.type_names, link_kind_names[kind]);
  }
  system.pair_coefficients = named_rows(pair_coefficients_, system.type_names, "pair");
}

}  // namespace mote
