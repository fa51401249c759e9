#include "sim/parameters/bonded_table.hpp"

#include <fmt/format.h>

#include <fmt/ranges.h>

#include <map>
#include <set>

#include "sim/base/names.hpp"
#include "sim/model/file_coefficients.hpp"

namespace mote {
namespace {

std::optional<size_t> find_style(const BondedStyles& styles, const std::string& name) {
  const auto found = std::find(styles.names.begin(), styles.names.end(), lowercase(name));
  return found == styles.names.end() ? std::nullopt : std::optional<size_t>(found - styles.names.begin());
}

BondedEntryConfig entry_in_file(const FileCoefficients& file, const FileCoefficients::Row& row,
                                const BondedConfig& config, const BondedStyles& styles) {
  const StyledRow styled(file, row);
  const std::optional<size_t> named = find_style(styles, styled.style);
  // Where rows name their own styles, the term's serves those that do not.
  const bool is_own = styled.words.size() < row.words.size();
  if ((!named && !styled.style.empty()) || (named && !is_own && config.style && config.style != named))
    throw InputError(fmt::format("none are given, and the data file's are for the style {}", styled.style));
  BondedEntryConfig entry{{named ? named : config.style}, row.types.front()};
  if (!entry.style) throw InputError("give a style: the data file names none");
  const std::vector<double> numbers = numbers_in(styled.words);
  if (numbers.size() != styles.taken[*entry.style].size()) {
    throw InputError(fmt::format("the data file gives {} numbers for {} type {}, and {} takes {}",
                                 numbers.size(), styles.noun, entry.type, styles.names[*entry.style],
                                 styles.taken[*entry.style].size()));
  }
  for (size_t k = 0; k < numbers.size(); ++k) entry.values.at(styles.taken[*entry.style][k]) = numbers[k];
  return entry;
}

BondedType bonded_type_of(const BondedParameters& own, const BondedParameters& shared,
                          const BondedStyles& styles, const std::string& type) {
  if (!own.style && !shared.style)
    throw InputError(fmt::format("{} type {} has no style", styles.noun, type));
  BondedType result{own.style ? *own.style : *shared.style};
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
    if (name == "n" && value->from < 0) {
      throw InputError(
          fmt::format("{} type {} has n = {}, which is negative; its numbers may be for another style",
                      styles.noun, type, value->from));
    }
    result.values.at(place - taken.begin()) = *value;
  }
  return result;
}

/// Finds what the deck or the data file says of each type.
class BondedResolver {
 public:
  BondedResolver(const BondedConfig& config, const BondedStyles& styles, const BondedList& interactions)
      : config_(config),
        styles_(styles),
        interactions_(interactions),
        key_(fmt::format("forces.{}s", styles.noun)),
        entry_of_(interactions.type_names.size()) {
    for (size_t type = 0; type < interactions.type_names.size(); ++type)
      index_of_.emplace(interactions.type_names[type], type);
    for (size_t index = 0; index < config.coefficients.size(); ++index) {
      const std::string& name = config.coefficients[index].type;
      with_key(entry_key(index), [&] {
        if (std::exchange(entry_of_[find(name)], index))
          throw InputError(fmt::format("{} type {} is given twice", styles.noun, name));
      });
    }
    if (std::ranges::any_of(config.values, [](const auto& value) { return value.has_value(); })) return;
    for (const FileCoefficients::Row& row : interactions.coefficients.rows)
      rows_.emplace(row.types.front(), &row);
    for (const FileCoefficients::Dispute& dispute : interactions.coefficients.disputes)
      disputes_.emplace(dispute.types.front(), &dispute);
  }

  bool is_listed(size_t type) const { return entry_of_[type].has_value(); }

  void check_undisputed(size_t type) const {
    const auto dispute = disputes_.find(interactions_.type_names[type]);
    if (!is_listed(type) && dispute != disputes_.end())
      throw KeyError(key_ + ".coefficients", dispute->second->reason);
  }

  BondedType resolve(size_t type) const {
    if (const std::optional<size_t> index = entry_of_[type]) {
      const BondedEntryConfig& entry = config_.coefficients[*index];
      return with_key(entry_key(*index), [&] { return bonded_type_of(entry, config_, styles_, entry.type); });
    }
    check_undisputed(type);
    const std::string& name = interactions_.type_names[type];
    const auto row = rows_.find(name);
    return with_key(key_ + ".coefficients", [&] {
      return bonded_type_of(row == rows_.end()
                                ? BondedEntryConfig{}
                                : entry_in_file(interactions_.coefficients, *row->second, config_, styles_),
                            config_, styles_, name);
    });
  }

 private:
  std::string entry_key(size_t index) const { return fmt::format("{}.coefficients.{}", key_, index); }

  size_t find(const std::string& text) const {
    const std::optional<double> number = number_in(text);
    const bool is_number = number && text.find_first_not_of("0123456789") == std::string::npos;
    if (is_number && *number >= 1 && *number <= static_cast<double>(entry_of_.size()))
      return static_cast<size_t>(*number) - 1;
    const auto found = index_of_.find(text);
    if (found != index_of_.end()) return found->second;
    throw InputError(fmt::format("the system has no {} type '{}'{}", styles_.noun, text,
                                 entry_of_.empty() ? "" : "; " + suggestion(text, interactions_.type_names)));
  }

  const BondedConfig& config_;
  const BondedStyles& styles_;
  const BondedList& interactions_;
  std::string key_;
  std::vector<std::optional<size_t>> entry_of_;  ///< For each type, its place among the deck's coefficients.
  std::map<std::string_view, size_t> index_of_;
  std::map<std::string_view, const FileCoefficients::Row*> rows_;
  std::map<std::string_view, const FileCoefficients::Dispute*> disputes_;
};

const BondedStyles::Parameter wave_height{"k", "The height, or for a harmonic improper the stiffness.", 1};
const BondedStyles::Parameter wave_count{"n", "The number of waves in a turn.", 0, 0, 0, 100};
const BondedStyles::Parameter wave_phase{"d",
                                         "The phase in degrees; for the styles with d cos(n phi), 1 or -1."};

}  // namespace

const BondedStyles& bond_styles() {
  static const BondedStyles styles{"bond",
                                   {"harmonic", "fene"},
                                   {{0, 1}, {0, 1, 2, 3}},
                                   {{"k", "The stiffness. harmonic has no factor 1/2.", 1, -2, 0},
                                    {"r0", "harmonic's length at rest, and fene's longest.", 0, 1, 0},
                                    {"epsilon", "For fene: the strength of its repulsive core.", 1, 0, 0},
                                    {"sigma", "For fene: the size of that core.", 0, 1, 0}}};
  return styles;
}

const BondedStyles& angle_styles() {
  static const BondedStyles styles{
      "angle",
      {"harmonic", "cosine", "charmm"},
      {{0, 1}, {0}, {0, 1, 2, 3}},
      {{"k", "The stiffness, for each radian squared. There is no factor 1/2.", 1},
       {"theta0", "For harmonic and charmm: the angle at rest, in degrees.", 0, 0, 0, 180},
       {"k_ub", "For charmm: the stiffness of a spring between the ends.", 1, -2, 0},
       {"r_ub", "For charmm: that spring's length at rest.", 0, 1, 0}}};
  return styles;
}

const BondedStyles& dihedral_styles() {
  static const BondedStyles styles{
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

const BondedStyles& improper_styles() {
  static const BondedStyles styles{"improper",
                                   {"harmonic", "periodic", "cvff"},
                                   {{0, 3}, {0, 1, 2}, {0, 2, 1}},
                                   {wave_height,
                                    wave_count,
                                    wave_phase,
                                    {"chi0", "For harmonic: the angle at rest, in degrees.", 0, 0, 0, 180}}};
  return styles;
}

std::vector<BondedType> resolve_interactions(const BondedConfig& config, const BondedStyles& styles,
                                             const BondedList& interactions) {
  const BondedResolver resolver(config, styles, interactions);
  std::vector<BondedType> table(interactions.type_names.size());
  for (size_t type = 0; type < table.size(); ++type) {
    if (resolver.is_listed(type)) table[type] = resolver.resolve(type);
  }
  for (const int32_t type : interactions.used_types()) {
    if (!resolver.is_listed(type)) table[type] = resolver.resolve(type);
  }
  return table;
}

std::vector<std::optional<BondedType>> find_bonded_parameters(const BondedConfig& config,
                                                              const BondedStyles& styles,
                                                              const BondedList& interactions) {
  const BondedResolver resolver(config, styles, interactions);
  std::vector<std::optional<BondedType>> table(interactions.type_names.size());
  for (size_t type = 0; type < table.size(); ++type) {
    resolver.check_undisputed(type);
    try {
      table[type] = resolver.resolve(type);
    } catch (const InputError&) {
      table[type].reset();
    }
  }
  return table;
}

void check_values_are_used(const BondedConfig& config, const std::vector<BondedType>& types,
                           const BondedStyles& styles, const BondedList& interactions) {
  const std::vector<int32_t> used = interactions.used_types();
  for (size_t k = 0; k < styles.parameters.size() && !used.empty(); ++k) {
    const auto takes_it = [&](size_t style) { return std::ranges::count(styles.taken[style], k) > 0; };
    if (!config.values.at(k) || (config.style && takes_it(*config.style)) ||
        std::ranges::any_of(used, [&](int32_t type) { return takes_it(types[type].style); }))
      continue;
    throw KeyError(fmt::format("forces.{}s.{}", styles.noun, styles.parameters[k].name),
                   fmt::format("the style {} has no '{}'", styles.names[types[used.front()].style],
                               styles.parameters[k].name));
  }
}

std::string describe_interactions(const std::vector<BondedType>& types, const BondedStyles& styles,
                                  const BondedList& interactions) {
  std::set<std::string> names;
  for (const int32_t type : interactions.used_types()) names.insert(styles.names[types[type].style]);
  return fmt::format("{} {}s, {}", interactions.total(), styles.noun,
                     names.empty() ? "as all are constrained" : fmt::format("{}", fmt::join(names, " and ")));
}

}  // namespace mote
