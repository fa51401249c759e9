#include "sim/forces/bonded/bonded_table.hpp"

#include <fmt/format.h>

#include "sim/base/names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

BondedEntryConfig entry_in_file(const Coefficients& file, const Coefficients::Row& row,
                                const BondedConfig& config, const BondedStyles& styles) {
  // Where rows name their own styles, the term's serves those that do not.
  const bool contradicts =
      file.styles == Coefficients::Styles::one && config.style.value_or(row.style) != row.style;
  if (!row.style.empty() && (styles.find(row.style) == nullptr || contradicts))
    throw InputError(fmt::format("none are given, and the data file's are for the style {}", row.style));
  BondedEntryConfig entry{{row.style.empty() ? config.style : row.style}, row.types.front()};
  if (!entry.style) throw InputError("give a style: the data file names none");
  const std::vector<std::string>& names = styles.find(*entry.style)->parameters;
  if (row.numbers().size() < names.size() ||
      (row.values.size() > names.size()) != styles.find(*entry.style)->has_table) {
    throw InputError(fmt::format("the data file gives {} numbers for {} type {}, and {} takes {}",
                                 row.values.size(), styles.noun, entry.type, *entry.style, names.size()));
  }
  for (size_t k = 0; k < names.size(); ++k) entry.values[names[k]] = row.values[k];
  entry.table.assign(row.values.begin() + std::ssize(names), row.values.end());
  return entry;
}

BondedType bonded_type_of(const BondedEntryConfig& own, const BondedParameters& shared,
                          const BondedStyles& styles, const std::string& type) {
  using Kind = BondedStyles::Parameter::Kind;
  if (!own.style && !shared.style)
    throw InputError(fmt::format("{} type {} has no style", styles.noun, type));
  BondedType result{own.style ? *own.style : *shared.style, {}, own.table};
  if (styles.find(result.style)->has_table && own.table.empty())
    throw InputError(fmt::format("{} type {} needs a table from the system's file", styles.noun, type));
  for (const BondedStyles::Parameter& parameter : styles.parameters) {
    const std::string& name = parameter.name;
    if (!styles.find(result.style)->has(name)) {
      if (own.value(name)) throw InputError(fmt::format("the style {} has no '{}'", result.style, name));
      continue;
    }
    const std::optional<Ramp> value = own.value(name) ? own.value(name) : shared.value(name);
    if (!value) throw InputError(fmt::format("{} type {} needs '{}'", styles.noun, type, name));
    if (parameter.kind != Kind::real && value->changes())
      throw InputError(fmt::format("'{}' cannot ramp", name));
    if (parameter.kind == Kind::count && value->from != std::abs(std::round(value->from))) {
      throw InputError(fmt::format(
          "{} type {} has {} = {}, which is {}", styles.noun, type, name, value->from,
          value->from == std::round(value->from) ? "negative; its numbers may be for another style"
                                                 : "not a whole number"));
    }
    result.values.emplace_back(name, *value);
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
    if (std::ranges::any_of(config.values, [](const auto& value) { return value.second.has_value(); }))
      return;
    for (const Coefficients::Row& row : interactions.coefficients.rows)
      rows_.emplace(row.types.front(), &row);
    for (const Coefficients::Dispute& dispute : interactions.coefficients.disputes)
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
    const std::optional<double> number = parse_real(text);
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
  std::map<std::string_view, const Coefficients::Row*> rows_;
  std::map<std::string_view, const Coefficients::Dispute*> disputes_;
};

}  // namespace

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

}  // namespace mote
