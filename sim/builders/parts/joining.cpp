#include "sim/builders/parts/joining.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <algorithm>

#include "sim/base/vectors.hpp"
#include "sim/model/pair_hint.hpp"
#include "sim/structure/water_models.hpp"

namespace mote {
namespace {

constexpr size_t no_number = std::numeric_limits<int32_t>::max();

bool goes_by_number(size_t index, const std::string& name) { return name == std::to_string(index + 1); }

/// Counts the uses of each type on all ranks.
std::vector<int64_t> count_uses(std::span<const int32_t> types, size_t count, const IdRange& id_range) {
  std::vector<int64_t> uses(count);
  for (const int32_t type : types) ++uses[type];
  return count == 0 ? uses : id_range.allreduce_sums(std::move(uses));
}

void append_interactions(BondedList& from, std::span<const int32_t> type_index, int32_t first_particle,
                         BondedList& to) {
  for (int32_t& type : from.type) type = type_index[type];
  for (int32_t& member : from.members) member += first_particle;
  move_to_end(to.type, from.type);
  move_to_end(to.members, from.members);
}

void shift_numbers(Coefficients& coefficients, size_t offset) {
  for (Coefficients::Row& row : coefficients.rows) {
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

  for (size_t kind = 0; kind < part.topology.kind_count(); ++kind) {
    BondedList& interactions = *part.topology.kinds()[kind];
    if (interactions.type_names.empty()) continue;
    size_t offset = 0;
    for (const Structure& other : earlier) {
      if (!other.has_own_bonded_types)
        offset = std::max(offset, other.topology.named(part.topology.name_of(kind)).type_names.size());
    }
    std::vector<std::string> names;
    for (size_t type = 0; type < offset + interactions.type_names.size(); ++type) {
      const bool is_named =
          type >= offset && !goes_by_number(type - offset, interactions.type_names[type - offset]);
      names.push_back(is_named ? interactions.type_names[type - offset] : std::to_string(type + 1));
    }
    interactions.type_names = std::move(names);
    for (int32_t& type : interactions.type) type += static_cast<int32_t>(offset);
    shift_numbers(interactions.coefficients, offset);
  }
}

TopologyJoiner::TopologyJoiner(std::span<Structure> parts, System& system) {
  for (const Structure& part : parts) {
    for (const auto& [name, interactions] : part.topology.others)
      entry_for(system.topology.others, name).arity = interactions.arity;
  }
  for (Structure& part : parts) {
    Named<BondedList> own = std::exchange(part.topology.others, system.topology.others);
    for (auto& [name, interactions] : own) entry_for(part.topology.others, name) = std::move(interactions);
  }
  bonded_types_.resize(system.topology.kind_count());
  // No name that needs a new number may take one that a later part uses.
  for (const Structure& part : parts) {
    for (size_t kind = 0; kind < bonded_types_.size(); ++kind) {
      const std::vector<std::string>& given = part.topology.kinds()[kind]->type_names;
      std::vector<std::string>& names = bonded_types_[kind].names;
      for (size_t type = names.size(); type < given.size(); ++type) {
        if (goes_by_number(type, given[type])) names.resize(type + 1);
      }
    }
  }
}

int32_t TopologyJoiner::BondedTypes::index_of(size_t index_in_part, const std::string& name) {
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
  append_pairs(part, index, types);
  for (size_t kind = 0; kind < bonded_types_.size(); ++kind) {
    BondedList& interactions = *part.topology.kinds()[kind];
    const std::vector<int64_t> uses =
        count_uses(interactions.type, interactions.type_names.size(), part.id_range);
    std::vector<int32_t> type_index;
    PartTypes own;
    for (size_t type = 0; type < interactions.type_names.size(); ++type) {
      type_index.push_back(bonded_types_[kind].index_of(part.has_own_bonded_types ? no_number : type,
                                                        interactions.type_names[type]));
      own[std::to_string(type + 1)] =
          own[interactions.type_names[type]] = {type_index.back(), uses[type] > 0};
      if (uses[type] > 0 && interactions.coefficients.rows.empty())
        bonded_types_[kind].rows.push_back({.part = index, .types = {type_index.back()}, .is_blank = true});
    }
    append_interactions(interactions, type_index, first_particle, *system.topology.kinds()[kind]);
    add_rows(bonded_types_[kind].rows, interactions.coefficients, own, index);
  }
}

void TopologyJoiner::append_pairs(const Structure& part, size_t index, TypeTable& types) {
  const std::vector<int64_t> uses = count_uses(part.label, part.labels.size(), part.id_range);
  PartTypes own;
  for (size_t k = 0; k < part.labels.size(); ++k) {
    const TypeLabel& label = part.labels[k];
    const int32_t type = types.index_of(label);
    own[std::to_string(label.number)] = own[label.name] = {type, uses[k] > 0};
    if (uses[k] == 0) continue;
    if (part.pair_coefficients.rows.empty())
      pair_rows_.push_back({.part = index, .types = {type, type}, .is_blank = true});
    if (!label.mass || types.declared(label).mass) continue;
    const auto [first, is_new] = first_labels_.try_emplace(type, label);
    const bool has_same_name = !label.name.empty() && label.name == first->second.name;
    if (!is_new && !has_same_name && std::abs(*label.mass - first->second.mass.value()) > 0.01 * *label.mass)
      unlike_types_.insert(type);
  }
  add_rows(pair_rows_, part.pair_coefficients, own, index);
}

void TopologyJoiner::add_rows(std::vector<Row>& rows, const Coefficients& given, const PartTypes& own,
                              size_t part) {
  for (const Coefficients::Row& row : given.rows) {
    Row added{part, {}, row};
    for (const std::string& name : row.types) {
      const auto found = own.find(name);
      if (found == own.end()) continue;
      added.types.push_back(found->second.first);
      added.is_used &= found->second.second;
    }
    if (added.types.size() < row.types.size()) continue;
    added.is_built_in = is_built_in_vdw(row);
    std::ranges::sort(added.types);
    rows.push_back(std::move(added));
  }
}

std::string TopologyJoiner::disagreement(const Row& first, const Row& later) const {
  if (first.part == later.part || !first.is_used || !later.is_used || (first.is_blank && later.is_blank))
    return "";
  if (first.is_blank || later.is_blank) {
    // Files whose numbers stand for unlike atoms were not written to go together.
    const bool is_pair = std::max(first.types.size(), later.types.size()) == 2;
    if (is_pair ? !unlike_types_.contains(first.types.front()) : unlike_types_.empty()) return "";
    return fmt::format("are given by system.{} alone, and the atoms of system.{} have other masses",
                       first.is_blank ? later.part : first.part, first.is_blank ? first.part : later.part);
  }
  const Coefficients::Row& one = first.given;
  const Coefficients::Row& other = later.given;
  const bool has_same_style =
      one.style.empty() || other.style.empty() || PairHint(one.style).core == PairHint(other.style).core;
  if (has_same_style && one.values == other.values && one.rest == other.rest) return "";
  const auto text = [&](const Row& row) {
    return fmt::format("{}{} in system.{}", has_same_style ? "" : row.given.style + " ", row.given.text(),
                       row.part);
  };
  return fmt::format("are {}, but {}", text(first), text(later));
}

Coefficients TopologyJoiner::named_rows(const std::vector<Row>& rows, std::span<const std::string> names,
                                        std::string_view kind) const {
  const auto names_in = [&](const Row& row) {
    return mapped(row.types, [&](int32_t type) { return names[type]; });
  };
  // Built-in rows name their type once.
  const auto key_of = [](const Row& row) { return std::pair(row.types.front(), row.types.back()); };
  const auto worth = [](const Row& row) { return row.is_blank ? 1 : row.is_used ? 2 : 0; };
  Coefficients joined;
  std::map<std::pair<int32_t, int32_t>, const Row*> chosen;
  std::set<std::pair<int32_t, int32_t>> disputed;
  for (const Row& row : rows) {
    const Row*& best = chosen.try_emplace(key_of(row), &row).first->second;
    const std::string reason = disagreement(*best, row);
    if (!reason.empty() && disputed.insert(key_of(row)).second) {
      const std::vector<std::string> types = names_in(row);
      joined.disputes.push_back(
          {types,
           fmt::format("the {} coefficients of type {} {}. To keep them apart, give system.{}, or the one "
                       "that is a topology, "
                       "separate_types: true; if they are one type, list its coefficients in the term",
                       kind,
                       fmt::join(types.begin(),
                                 types.front() == types.back() ? types.begin() + 1 : types.end(), " with "),
                       reason, row.part)});
    }
    if (worth(row) > worth(*best)) best = &row;
  }
  // A part with no coefficients takes even those that another has for a type that it does not use.
  for (const Row& row : rows) {
    if (const Row*& best = chosen[key_of(row)]; best->is_blank) best = &row;
  }
  std::vector<const Row*> kept;
  for (const Row& row : rows) {
    if (!row.is_blank && chosen[key_of(row)] == &row && !disputed.contains(key_of(row))) kept.push_back(&row);
  }
  const std::optional<std::string> style = common_style(kept);
  if (!style) joined.styles = Coefficients::Styles::by_type;
  for (const Row* row : kept) {
    joined.rows.push_back({names_in(*row), style.value_or(row->is_built_in ? "lj/cut" : row->given.style),
                           row->given.values, row->given.rest});
  }
  return joined;
}

std::optional<std::string> TopologyJoiner::common_style(std::span<const Row* const> rows) {
  std::set<std::string> styles;
  for (const Row* row : rows) {
    if (!row->is_built_in) styles.insert(row->given.style);
  }
  const std::string only = styles.empty() ? "" : *styles.begin();
  const bool suits_built_in =
      only.empty() || PairHint(only).core == "lj/cut" || std::ranges::none_of(rows, &Row::is_built_in);
  return styles.size() <= 1 && suits_built_in ? std::optional(only) : std::nullopt;
}

void TopologyJoiner::finish(System& system, bool has_elements) {
  for (size_t kind = 0; kind < bonded_types_.size(); ++kind) {
    BondedList& interactions = *system.topology.kinds()[kind];
    interactions.type_names = bonded_types_[kind].names;
    for (size_t type = 0; type < interactions.type_names.size(); ++type) {
      if (interactions.type_names[type].empty()) interactions.type_names[type] = std::to_string(type + 1);
    }
    interactions.coefficients =
        named_rows(bonded_types_[kind].rows, interactions.type_names, system.topology.name_of(kind));
  }
  system.pair_coefficients = named_rows(pair_rows_, system.type_names, "pair");
  // Where there are coefficients, their disputes say more.
  if (!has_elements || unlike_types_.empty() || !std::ranges::all_of(pair_rows_, &Row::is_blank)) return;
  const std::string& type = system.type_names[*unlike_types_.begin()];
  throw KeyError(
      "system",
      fmt::format("the parts give type {0} different masses, so it may stand for different elements. "
                  "To keep numbered types apart, give the later part separate_types: true; if they "
                  "are one type, give its mass, as in types: {{{0}: {{mass: ...}}}}",
                  type));
}

}  // namespace mote
