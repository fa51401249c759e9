#include "sim/forces/link_table.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>

#include <set>

#include "sim/builders/type_table.hpp"
#include "sim/forces/file_coefficients.hpp"
#include "sim/names.hpp"

namespace mote {
namespace {

size_t find_link_type(const Links& links, const std::string& text) {
  System labels;
  labels.type_names = links.type_names;
  return find_type(labels, text);
}

std::optional<size_t> find_style(const LinkStyles& styles, const std::string& name) {
  const auto found = std::find(styles.names.begin(), styles.names.end(), lowercase(name));
  return found == styles.names.end() ? std::nullopt : std::optional<size_t>(found - styles.names.begin());
}

LinkEntryConfig entry_in_file(const FileCoefficients::Row& row, const LinksConfig& config,
                              const LinkStyles& styles, const std::string& file_style) {
  // In a hybrid file, each row names its own style.
  const std::optional<size_t> own = row.words.empty() ? std::nullopt : find_style(styles, row.words.front());
  const std::optional<size_t> named = own ? own : find_style(styles, file_style);
  if ((!named && !file_style.empty()) || (named && !own && config.style && config.style != named))
    throw InputError(fmt::format("none are given, and the data file's are for the style {}", file_style));
  LinkEntryConfig entry{{named ? named : config.style}, row.types.front()};
  if (!entry.style) throw InputError("give a style: the data file names none");
  const std::vector<double> numbers = numbers_in(std::span(row.words).subspan(own ? 1 : 0));
  if (numbers.size() != styles.taken[*entry.style].size()) {
    throw InputError(fmt::format("the data file gives {} numbers for {} type {}, and {} takes {}",
                                 numbers.size(), styles.noun, entry.type, styles.names[*entry.style],
                                 styles.taken[*entry.style].size()));
  }
  for (size_t k = 0; k < numbers.size(); ++k) entry.values.at(styles.taken[*entry.style][k]) = numbers[k];
  return entry;
}

LinkType link_type_of(const LinkParameters& own, const LinkParameters& shared, const LinkStyles& styles,
                      const std::string& type) {
  if (!own.style && !shared.style)
    throw InputError(fmt::format("{} type {} has no style", styles.noun, type));
  LinkType result{own.style ? *own.style : *shared.style};
  const std::vector<size_t>& taken = styles.taken[result.style];
  for (size_t k = 0; k < styles.parameters.size(); ++k) {
    const std::string& name = styles.parameters[k].name;
    const auto place = std::find(taken.begin(), taken.end(), k);
    if (place == taken.end()) {
      if (own.values[k])
        throw InputError(fmt::format("the style {} has no '{}'", styles.names[result.style], name));
      continue;
    }
    const std::optional<Ramp> value = own.values[k] ? own.values[k] : shared.values[k];
    if (!value) throw InputError(fmt::format("{} type {} needs '{}'", styles.noun, type, name));
    if ((name == "n" || name == "weight") && value->changes())
      throw InputError(fmt::format("'{}' cannot ramp", name));
    if (name == "n" && value->from != std::round(value->from))
      throw InputError(
          fmt::format("{} type {} has n = {}, which is not a whole number", styles.noun, type, value->from));
    result.values.at(place - taken.begin()) = *value;
  }
  return result;
}

/// For a type that the deck does not list.
LinkType unlisted_type(const LinksConfig& config, const LinkStyles& styles, const Links& links, size_t type) {
  const bool has_values = std::any_of(config.values.begin(), config.values.end(),
                                      [](const auto& value) { return value.has_value(); });
  const std::string& name = links.type_names[type];
  for (const FileCoefficients::Row& row : links.coefficients.rows) {
    if (!has_values && row.types.front() == name)
      return link_type_of(entry_in_file(row, config, styles, links.coefficients.style), config, styles, name);
  }
  return link_type_of({}, config, styles, name);
}

const LinkStyles::Parameter wave_height{"k", "The height, or for a harmonic improper the stiffness.", 1};
const LinkStyles::Parameter wave_count{"n", "The number of waves in a turn.", 0, 0, 0, 100};
const LinkStyles::Parameter wave_phase{"d",
                                       "The phase in degrees; for the styles with d cos(n phi), 1 or -1."};

}  // namespace

const LinkStyles& bond_styles() {
  static const LinkStyles styles{"bond",
                                 {"harmonic", "fene"},
                                 {{0, 1}, {0, 1, 2, 3}},
                                 {{"k", "The stiffness. harmonic has no factor 1/2.", 1, -2, 0},
                                  {"r0", "harmonic's length at rest, and fene's longest.", 0, 1, 0},
                                  {"epsilon", "For fene: the strength of its repulsive core.", 1, 0, 0},
                                  {"sigma", "For fene: the size of that core.", 0, 1, 0}}};
  return styles;
}

const LinkStyles& angle_styles() {
  static const LinkStyles styles{
      "angle",
      {"harmonic", "cosine", "charmm"},
      {{0, 1}, {0}, {0, 1, 2, 3}},
      {{"k", "The stiffness, for each radian squared. There is no factor 1/2.", 1},
       {"theta0", "For harmonic and charmm: the angle at rest, in degrees.", 0, 0, 0, 180},
       {"k_ub", "For charmm: the stiffness of a spring between the ends.", 1, -2, 0},
       {"r_ub", "For charmm: that spring's length at rest.", 0, 1, 0}}};
  return styles;
}

const LinkStyles& dihedral_styles() {
  static const LinkStyles styles{
      "dihedral",
      {"opls", "charmm", "periodic", "harmonic"},
      {{4, 5, 6, 7}, {0, 1, 2, 3}, {0, 1, 2}, {0, 2, 1}},
      {wave_height,
       wave_count,
       wave_phase,
       {"weight", "For charmm: the share of its ends' pair energy that it adds.", 0, 0, 0, 1},
       {"k1", "For opls.", 1},
       {"k2", "For opls.", 1},
       {"k3", "For opls.", 1},
       {"k4", "For opls.", 1}}};
  return styles;
}

const LinkStyles& improper_styles() {
  static const LinkStyles styles{"improper",
                                 {"harmonic", "periodic", "cvff"},
                                 {{0, 3}, {0, 1, 2}, {0, 2, 1}},
                                 {wave_height,
                                  wave_count,
                                  wave_phase,
                                  {"chi0", "For harmonic: the angle at rest, in degrees.", 0, 0, 0, 180}}};
  return styles;
}

std::vector<LinkType> resolve_links(const LinksConfig& config, const LinkStyles& styles, const Links& links) {
  const std::string key = fmt::format("forces.{}s", styles.noun);
  std::vector<LinkType> table(links.type_names.size());
  std::vector<bool> is_set(table.size());
  for (size_t index = 0; index < config.coefficients.size(); ++index) {
    blaming(fmt::format("{}.coefficients.{}", key, index), [&] {
      const LinkEntryConfig& entry = config.coefficients[index];
      const size_t type = find_link_type(links, entry.type);
      if (is_set[type]) throw InputError(fmt::format("{} type {} is given twice", styles.noun, entry.type));
      table[type] = link_type_of(entry, config, styles, entry.type);
      is_set[type] = true;
    });
  }
  blaming(key + ".coefficients", [&] {
    for (const int32_t type : links.used_types()) {
      if (!is_set[type]) table[type] = unlisted_type(config, styles, links, type);
    }
  });
  return table;
}

std::optional<LinkType> find_link_parameters(const LinksConfig& config, const LinkStyles& styles,
                                             const Links& links, int32_t type) {
  try {
    return resolve_links(config, styles,
                         {links.arity, links.type_names, {type}, {}, links.coefficients})[type];
  } catch (const InputError&) {
    return std::nullopt;
  }
}

std::string describe_links(const std::vector<LinkType>& types, const LinkStyles& styles, const Links& links) {
  std::set<std::string> names;
  for (const int32_t type : links.used_types()) names.insert(styles.names[types[type].style]);
  return fmt::format("{} {}s, {}", links.total(), styles.noun,
                     names.empty() ? "as all are constrained" : fmt::format("{}", fmt::join(names, " and ")));
}

}  // namespace mote
