#include "sim/forces/link_table.hpp"

#include <fmt/format.h>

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
  if (numbers.size() != styles.parameter_counts[*entry.style]) {
    throw InputError(fmt::format("the data file gives {} numbers for {} type {}, and {} takes {}",
                                 numbers.size(), styles.noun, entry.type, styles.names[*entry.style],
                                 styles.parameter_counts[*entry.style]));
  }
  std::copy(numbers.begin(), numbers.end(), entry.values.begin());
  return entry;
}

LinkType link_type_of(const LinkParameters& own, const LinkParameters& shared, const LinkStyles& styles,
                      const std::string& type) {
  if (!own.style && !shared.style)
    throw InputError(fmt::format("{} type {} has no style", styles.noun, type));
  LinkType result{own.style ? *own.style : *shared.style};
  for (size_t k = 0; k < styles.parameters.size(); ++k) {
    const bool is_used = k < styles.parameter_counts[result.style];
    const std::optional<Ramp> value = own.values[k] ? own.values[k] : shared.values[k];
    if (is_used && !value)
      throw InputError(fmt::format("{} type {} needs '{}'", styles.noun, type, styles.parameters[k]));
    if (!is_used && own.values[k])
      throw InputError(
          fmt::format("the style {} has no '{}'", styles.names[result.style], styles.parameters[k]));
    if (is_used) result.values[k] = *value;
  }
  return result;
}

}  // namespace

const LinkStyles& bond_styles() {
  static const LinkStyles styles{"bond", {"harmonic", "fene"}, {2, 4}, {"k", "r0", "epsilon", "sigma"}};
  return styles;
}

const LinkStyles& angle_styles() {
  static const LinkStyles styles{"angle", {"harmonic", "cosine"}, {2, 1}, {"k", "theta0"}};
  return styles;
}

std::vector<LinkType> resolve_links(const LinksConfig& config, const LinkStyles& styles, const Links& links) {
  const std::string key = fmt::format("forces.{}s", styles.noun);
  if (links.size() == 0) throw KeyError(key, fmt::format("the system has no {}s", styles.noun));
  std::vector<LinkType> table(links.type_names.size());
  std::vector<bool> is_set(table.size());
  const auto add = [&](const LinkEntryConfig& entry) {
    const size_t type = find_link_type(links, entry.type);
    if (is_set[type]) throw InputError(fmt::format("{} type {} is given twice", styles.noun, entry.type));
    table[type] = link_type_of(entry, config, styles, entry.type);
    is_set[type] = true;
  };
  for (size_t index = 0; index < config.coefficients.size(); ++index)
    blaming(fmt::format("{}.coefficients.{}", key, index), [&] { add(config.coefficients[index]); });
  blaming(key + ".coefficients", [&] {
    if (config.coefficients.empty() && !config.values[0]) {
      for (const FileCoefficients::Row& row : links.coefficients.rows)
        add(entry_in_file(row, config, styles, links.coefficients.style));
    }
    for (const int32_t type : links.type) {
      if (!is_set[type]) add({{}, links.type_names[type]});
    }
  });
  return table;
}

}  // namespace mote
