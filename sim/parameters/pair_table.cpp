#include "sim/parameters/pair_table.hpp"

#include <fmt/format.h>

#include <map>
#include <set>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/base/vectors.hpp"
#include "sim/config/pair_styles.hpp"
#include "sim/model/pair_hint.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

void check_together(const PairStyleInfo& style, std::span<const Ramp> ramps) {
  if (style.objection == nullptr) return;
  for (const auto end : {&Ramp::from, &Ramp::to}) {
    if (const char* objection = style.objection(mapped(ramps, end))) throw InputError(objection);
  }
}

/// A topology's pairs of types are listed only where they differ from its own rule, so no other rule will do.
Mixing mixing_rule(const PairConfig& config, const Coefficients& file) {
  std::optional<Mixing> rule = config.mixing;
  for (const Coefficients::Row& row : file.rows) {
    if (config.style != PairStyle::lj ||
        (row.style != arithmetic_lj_style && row.style != geometric_lj_style))
      continue;
    const Mixing stated = row.style == arithmetic_lj_style ? Mixing::arithmetic : Mixing::geometric;
    if (rule.value_or(stated) != stated)
      throw KeyError(key_of(config), config.mixing ? "the topology has another mixing rule; leave out mixing"
                                                   : "the parts' topologies have different mixing rules");
    rule = stated;
  }
  return rule.value_or(Mixing::arithmetic);
}

class PairResolver {
 public:
  PairResolver(const PairConfig& config, const System& system)
      : config_(config), system_(system), parameters_(parameters_of(config)) {
    table.types = static_cast<int32_t>(system.type_names.size());
    table.mixing = mixing_rule(config, system.pair_coefficients);
    table.parameters = parameters_.size();
    table.pairs.resize(table.index(table.types, 0));
    table.values.resize(table.pairs.size() * table.parameters);
    origins_.resize(table.types);
  }

  void add(int32_t a, int32_t b, const PairEntryConfig& given) {
    if (is_set(a, b))
      throw InputError(fmt::format("the pair [{}, {}] is given twice", given.types[0], given.types[1]));
    std::vector<Ramp> values;
    for (size_t k = 0; k < parameters_.size(); ++k) {
      const std::optional<Ramp> value = given.values.at(k) ? given.values[k] : config_.values.at(k);
      if (!value)
        throw InputError(
            fmt::format("the key '{}' is required. {}", parameters_[k].name, parameters_[k].help));
      values.push_back(*value);
    }
    PairTable::Pair pair{given.cutoff.value_or(config_.cutoff.value_or(0))};
    if (config_.style == PairStyle::table) find_table(given, pair);
    if (config_.style == PairStyle::lj) {
      pair.epsilon14 = given.epsilon14.value_or(values[0].from);
      pair.sigma14 = given.sigma14.value_or(values[1].from);
    }
    if (config_.style == PairStyle::wca)
      pair.cutoff = std::max(wca_cutoff_in_sigmas * values[1].largest(), 1e-300);
    check_together(info_of(config_.style), values);
    if (config_.switch_from >= pair.cutoff) throw InputError("the switch must begin below the cutoff");
    set(a, b, pair, values);
  }

  /// The data file supplies the types whose own coefficients the deck does not list.
  void add_from_file() {
    const std::vector<int64_t> counts = system_.type_counts();
    std::vector<bool> is_listed(counts.size());
    for (int32_t type = 0; type < table.types; ++type) is_listed[type] = is_set(type, type);
    const auto is_wanted = [&](int32_t a, int32_t b) {
      return counts[a] > 0 && counts[b] > 0 && !is_set(a, b) && !(is_listed[a] && is_listed[b]);
    };
    for_each_file_pair(config_, system_, is_wanted, [&](const FilePair& pair) {
      if (pair.is_for_another_term) {
        left_out_.insert(std::minmax(pair.first, pair.second));
        return;
      }
      add(pair.first, pair.second, pair.entry);
      if (pair.first == pair.second) origins_[pair.first] = pair.origin;
    });
  }

  /// A pair that is not listed takes the term's own values, or else is mixed.
  void fill_in(int32_t a, int32_t b) {
    const bool has_own =
        config_.style == PairStyle::table
            ? config_.keyword.has_value()
            : std::ranges::all_of(config_.values, [](const auto& value) { return value.has_value(); });
    if (config_.partial || (a != b && left_out_.contains(std::minmax(a, b)))) return;
    if (has_own) return add(a, b, {{system_.type_names[a], system_.type_names[b]}, config_.values});
    if (a == b || config_.mixing == Mixing::none || !info_of(config_.style).mixes()) {
      const char* advice = config_.style == PairStyle::table ? "; give the keyword of their table"
                           : system_.topology.empty()        ? ""
                                                      : "; of a run's files, only checkpoint.h5 keeps them";
      throw InputError(fmt::format("no coefficients are given for types [{}, {}]{}", system_.type_names[b],
                                   system_.type_names[a], advice));
    }
    const auto mean = [&](double x, double y, bool by_rule) {
      return by_rule && table.mixing != Mixing::geometric ? (x + y) / 2 : std::sqrt(x * y);
    };
    std::vector<Ramp> values;
    for (size_t k = 0; k < parameters_.size(); ++k) {
      const Ramp x = table.values_of(table.index(a, a))[k];
      const Ramp y = table.values_of(table.index(b, b))[k];
      const bool by_rule = parameters_[k].mean == PairParameter::Mean::by_rule;
      values.emplace_back(mean(x.from, y.from, by_rule), mean(x.to, y.to, by_rule));
    }
    const PairTable::Pair first = table.pairs[table.index(a, a)];
    const PairTable::Pair second = table.pairs[table.index(b, b)];
    if (const PairOrigin origin = std::max(origins_[a], origins_[b]);
        origin > table.mixed_origin && values[0].largest() > 0 &&
        (first.cutoff != second.cutoff ||
         !std::ranges::equal(table.values_of(table.index(a, a)).subspan(1),
                             table.values_of(table.index(b, b)).subspan(1), {}, &Ramp::from, &Ramp::from)))
      table.mixed_origin = origin;
    set(a, b,
        {mean(first.cutoff, second.cutoff, true), true, nullptr,
         mean(first.epsilon14, second.epsilon14, false), mean(first.sigma14, second.sigma14, true)},
        values);
  }

  bool is_set(int32_t a, int32_t b) const { return table.pairs[table.index(a, b)].cutoff > 0; }

  PairTable table;

 private:
  void set(int32_t a, int32_t b, const PairTable::Pair& pair, const std::vector<Ramp>& values) {
    for (const size_t index : {table.index(a, b), table.index(b, a)}) {
      table.pairs[index] = pair;
      std::copy(values.begin(), values.end(),
                table.values.begin() + static_cast<std::ptrdiff_t>(index * table.parameters));
    }
  }

  const PairTableFile::Table* table_named(const std::string& keyword) {
    const std::string key = key_of(config_) + ".file";
    const PairTableFile& file = with_key(key, [&] { return std::cref(config_.file.contents()); });
    if (tables_.empty()) {
      for (const auto& [name, entry] : file.tables) tables_[name] = &entry;
      for (const auto& [name, entry] : file.tables) tables_in_any_case_.emplace(lowercase(name), &entry);
    }
    const PairTableFile::Table* found =
        tables_.contains(keyword) ? tables_[keyword] : tables_in_any_case_[lowercase(keyword)];
    if (found == nullptr) {
      std::vector<std::string> keywords;
      for (const auto& [name, entry] : file.tables) {
        // The fault may be what hides it.
        if (!entry.fault.empty() && file.tables.size() == 1) throw KeyError(key, entry.fault);
        keywords.push_back(name);
      }
      throw InputError(fmt::format("the file has no table with the keyword '{}'; {}", keyword,
                                   suggestion(keyword, keywords)));
    }
    if (!found->fault.empty()) throw KeyError(key, found->fault);
    return found;
  }

  void find_table(const PairEntryConfig& given, PairTable::Pair& pair) {
    const std::string keyword = given.keyword.value_or(config_.keyword.value_or(""));
    pair.table = table_named(keyword);
    const std::vector<double>& distances = pair.table->distance;
    if (pair.cutoff == 0) pair.cutoff = distances.back();
    if (pair.cutoff > distances.back() * (1 + 1e-9) || pair.cutoff <= distances.front())
      throw InputError(fmt::format("the cutoff is {:g}, but the table {} runs from {:g} to {:g}", pair.cutoff,
                                   keyword, distances.front(), distances.back()));
  }

  const PairConfig& config_;
  const System& system_;
  std::vector<PairParameter> parameters_;
  std::vector<PairOrigin> origins_;
  std::set<std::pair<int32_t, int32_t>> left_out_;
  std::map<std::string, const PairTableFile::Table*> tables_, tables_in_any_case_;
};

}  // namespace

std::vector<double> PairTable::values_at(size_t pair, double share) const {
  return mapped(values_of(pair), [&](const Ramp& value) { return value.at(share); });
}

bool PairTable::changes() const { return std::ranges::any_of(values, &Ramp::changes); }

std::string key_of(const PairConfig& config) { return "forces." + info_of(config.style).key; }

PairTable resolve_pairs(const PairConfig& config, const System& system) {
  const std::string key = key_of(config);
  PairResolver resolver(config, system);
  PairTable& table = resolver.table;
  for (size_t index = 0; index < config.coefficients.size(); ++index) {
    with_key(fmt::format("{}.coefficients.{}.types", key, index), [&] {
      const PairEntryConfig& given = config.coefficients[index];
      resolver.add(find_type(system, given.types[0]), find_type(system, given.types[1]), given);
    });
  }
  with_key(key + ".coefficients", [&] {
    if ((config.coefficients.empty() || !config.partial) &&
        std::ranges::none_of(config.values, [](const auto& value) { return value.has_value(); }))
      resolver.add_from_file();
    const std::vector<int64_t> counts = system.type_counts();
    for (int32_t a = 0; a < table.types; ++a) {
      for (int32_t b = a; b >= 0; --b) {
        if (counts[a] == 0 || counts[b] == 0) continue;
        if (!resolver.is_set(a, b)) resolver.fill_in(a, b);
        table.cutoff = std::max(table.cutoff, table.pairs[table.index(a, b)].cutoff);
      }
    }
    if (table.cutoff < 1e-100) throw InputError("no pair of this system's types interacts");
  });
  constexpr int32_t most_ramped_types = 64;
  if (table.changes() && (config.tail || table.types > most_ramped_types))
    throw KeyError(key, fmt::format("a term that ramps can have no tail correction, and at most {} types",
                                    most_ramped_types));
  if (config.tail && !system.state.box.fully_periodic()) {
    throw KeyError(key + ".tail", "the tail correction needs a box that is periodic along x, y and z");
  }
  return std::move(table);
}

}  // namespace mote
