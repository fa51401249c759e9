#include "sim/forces/bonded/bonded_kind.hpp"

#include <fmt/format.h>
#include <fmt/ranges.h>

#include <set>

#include "sim/keys/force_codecs.hpp"

namespace mote {
namespace {

void declare_bonded_parameters(Section& s, const BondedStyles& styles, BondedParameters& c,
                               const char* otherwise) {
  Choices names;
  for (const BondedStyles::Style& style : styles.styles) names.push_back(style.name);
  s.custom_key(
       "style", "The formulas are in materials.md and molecules.md.",
       [&c, names](const Document& value, DeckReader& /*reader*/) {
         c.style = names[read_choice(value, names)];
       },
       [&c] { return c.style ? Document::text(*c.style) : Document(); },
       [names] { return schema_of_choices(names); })
      .otherwise(otherwise);
  for (const BondedStyles::Parameter& parameter : styles.parameters) {
    s.key(parameter.name, c.values[parameter.name], parameter.help)
        .in(dimension_of(parameter.energy, parameter.length))
        .at_least(parameter.least)
        .at_most(parameter.most)
        .otherwise(otherwise);
  }
}

Section bonded_section(const BondedStyles& styles, BondedConfig& c) {
  const auto entry_section = [&styles](BondedEntryConfig& entry) {
    Section s;
    s.key("type", entry.type, "By number or label.").required();
    declare_bonded_parameters(s, styles, entry, "the term's");
    return s;
  };
  Section s;
  declare_bonded_parameters(s, styles, c, "each type's own");
  declare_coefficients(s, c.coefficients, "An entry for each type that differs from the term's own values.",
                       entry_section)
      .otherwise("the data file's, if the term has no values");
  return s;
}

/// Throws KeyError for a value of the term that no style in use has.
void check_values_are_used(const BondedConfig& config, const BondedStyles& styles,
                           const Interactions& interactions) {
  const std::vector<int32_t> used = interactions.list.used_types();
  for (const BondedStyles::Parameter& parameter : styles.parameters) {
    const auto takes_it = [&](const std::string& style) { return styles.find(style)->has(parameter.name); };
    if (used.empty() || !config.value(parameter.name) || (config.style && takes_it(*config.style)) ||
        std::ranges::any_of(used, [&](int32_t type) { return takes_it(interactions.types[type].style); }))
      continue;
    throw KeyError(
        fmt::format("forces.{}s.{}", styles.noun, parameter.name),
        fmt::format("the style {} has no '{}'", interactions.types[used.front()].style, parameter.name));
  }
}

}  // namespace

void BondedKind::declare(Section& section, ForcesConfig& forces) const {
  const auto read = [this, &forces](const Document& value, DeckReader& reader) {
    bonded_section(styles_, forces.edit_term<std::optional<BondedConfig>>(key()).emplace())
        .read(value, reader);
  };
  const auto write = [this, &forces] {
    std::optional<BondedConfig> term = bonded_config(forces, styles_.noun);
    return term ? bonded_section(styles_, *term).write() : Document();
  };
  const auto schema = [this] {
    BondedConfig defaults;
    return bonded_section(styles_, defaults).schema();
  };
  section.custom_key(key(), help_, read, write, schema);
}

TermNeeds BondedKind::needs(const ForcesConfig& /*forces*/) const {
  return {.family = TermFamily::molecular,
          .lists = ListUse::none,
          .momentum = MomentumChange::none,
          .order = EvaluationOrder::bonded,
          .reads_first_box = false,
          .obstacle_to_batching = "",
          .obstacle_to_dividing = "",
          .obstacle_to_two_dimensions = is_planar_ ? "" : "a torsion needs three dimensions"};
}

TermSummary BondedKind::describe(const ForcesConfig& forces, const System& system,
                                 const Units& /*units*/) const {
  if (!acts_on(system) && system.has_force_field) return {};
  if (!acts_on(system)) throw KeyError("forces." + key(), "the system has no " + key());
  const Interactions interactions(styles_, forces, system);
  check_values_are_used(*bonded_config(forces, styles_.noun), styles_, interactions);
  check(interactions, forces, system);
  std::set<std::string> names;
  for (const int32_t type : interactions.list.used_types()) names.insert(interactions.types[type].style);
  return {
      fmt::format("{} {}, {}", interactions.list.total(), key(),
                  names.empty() ? "as all are constrained" : fmt::format("{}", fmt::join(names, " and ")))};
}

void BondedKind::list_partners(const ForcesConfig& /*forces*/, const System& system,
                               const AddPartner& add) const {
  const BondedList& list = system.topology.named(styles_.noun);
  for (size_t interaction = 0; interaction < list.size(); ++interaction) {
    for (const int32_t tag : list[interaction]) {
      for (const int32_t partner : list[interaction]) add(tag, partner);
    }
  }
}

}  // namespace mote
