// The keys of the pair terms, which come from the table of styles or from a formula's own names.
#include <fmt/format.h>

#include "sim/base/names.hpp"
#include "sim/config/pair_styles.hpp"
#include "sim/forces/pair/pair_terms.hpp"
#include "sim/keys/force_codecs.hpp"

namespace mote {

static Choices choices(Mixing /*tag*/) { return {"arithmetic", "geometric", "none"}; }
static Choices choices(SwitchStyle /*tag*/) { return {"charmm", "charmm_force", "gromacs_force", "openmm"}; }
static Choices choices(VdwMethod /*tag*/) { return {"cutoff", "pme"}; }
static Choices choices(TableColumn /*tag*/) { return {"energy", "force"}; }

namespace {

void declare_pair_values(Section& s, const std::vector<PairParameter>& parameters,
                         std::vector<std::optional<Ramp>>& values, const char* otherwise) {
  values.resize(parameters.size());
  for (size_t k = 0; k < parameters.size(); ++k) {
    const PairParameter& parameter = parameters[k];
    Key& key = s.key(parameter.name, values[k], parameter.help).otherwise(otherwise);
    key.in(dimension_of(parameter.energy, parameter.length, parameter.time));
    if (parameter.range == PairParameter::Range::positive) key.positive();
    if (parameter.range == PairParameter::Range::not_negative) key.at_least(0);
  }
}

Section pair_entry_section(PairStyle style, const std::vector<PairParameter>& parameters,
                           PairEntryConfig& c) {
  Section s;
  if (style == PairStyle::formula) s.allow_other_keys();
  s.key("types", c.types, "Two types, by number or name.").required();
  declare_pair_values(s, parameters, c.values, "the term's");
  if (style == PairStyle::lj) {
    s.key("epsilon14", c.epsilon14, "For the ends of CHARMM dihedrals.")
        .in(dim::energy)
        .at_least(0)
        .otherwise("epsilon");
    s.key("sigma14", c.sigma14, "Likewise.").in(dim::length).at_least(0).otherwise("sigma");
  }
  if (style == PairStyle::table)
    s.key("keyword", c.keyword, "This pair's table in the file.").otherwise("the term's");
  if (style != PairStyle::wca)
    s.key("cutoff", c.cutoff, "This pair's cutoff.").in(dim::length).positive().otherwise("the term's");
  return s;
}

void declare_vdw_keys(Section& s, PairConfig& c) {
  s.key("switch_style", c.switch_style, "Which program's switch it is. The formulas are in biomolecules.md.")
      .otherwise("charmm");
  s.key("tail", c.tail,
        "Adds the energy and pressure that the cutoff and any switch take from a uniform fluid.");
  s.key("method", c.method, "pme adds the attraction beyond the cutoff on a mesh.").otherwise("cutoff");
  s.key("accuracy", c.accuracy,
        "For pme: the share of a pair's attraction at the cutoff that the mesh leaves out.")
      .at_least(1e-9)
      .at_most(1e-2)
      .otherwise("coulomb's, or 1e-4");
}

void check_endings(const PairConfig& config) {
  if (config.switch_from && (config.shift || config.force_shift))
    throw InputError("a switch already ends at zero, so it takes no shift");
  if (config.switch_style && !config.switch_from)
    throw InputError("a switch_style needs `switch`, the distance at which it begins");
  if (config.tail && config.force_shift)
    throw InputError("the tail correction is for a plain, shifted or switched cutoff");
  if (config.method == VdwMethod::pme &&
      (config.tail || config.force_shift || config.switch_from || config.partial))
    throw InputError(
        "pme sums the whole attraction of every pair, so it takes no tail, switch, force_shift or partial");
  if (config.accuracy && config.method != VdwMethod::pme)
    throw InputError("only method: pme has an accuracy");
}

Section pair_section(PairConfig& c) {
  const std::vector<PairParameter> parameters = parameters_of(c);
  Section s;
  if (c.style == PairStyle::formula) {
    // A formula's names are not known to a schema.
    s.allow_other_keys();
    const auto read = [](const Document& /*value*/, DeckReader& /*reader*/) {};
    s.custom_key(
         "energy", "An expression in r. Its other names are keys, here or in coefficients.", read,
         [&c] { return Document::text(c.energy); }, [] { return schema_of_type("string"); })
        .required();
  }
  if (c.style == PairStyle::table) {
    s.key("file", c.file, "In the format of LAMMPS's pair_style table.").required();
    s.key("keyword", c.keyword, "The table for every pair that is not listed.").otherwise("none");
    declare_potential_units(s, c.units);
    s.key("trust", c.trust, "The column to go by; the other is worked out from it.")
        .otherwise("both, which must agree");
  }
  if (c.style != PairStyle::wca) {
    Key& cutoff = s.key("cutoff", c.cutoff, "Pairs at this distance or more do not interact.")
                      .in(dim::length)
                      .positive();
    c.style == PairStyle::table ? cutoff.otherwise("each table's end") : cutoff.required();
  }
  if (c.style != PairStyle::wca && !info_of(c.style).is_soft) {
    s.key("shift", c.shift, "Subtracts each pair's energy at its cutoff. Forces do not change.");
    s.key("force_shift", c.force_shift, "Subtracts its force there too.");
    s.key("switch", c.switch_from, "From here, a switching function takes energy and force to zero.")
        .in(dim::length)
        .positive()
        .otherwise("none");
  }
  if (c.style == PairStyle::lj) declare_vdw_keys(s, c);
  if (c.style == PairStyle::dpd)
    s.key("temperature", c.temperature, "That the noise and the drag hold.")
        .in(dim::temperature)
        .at_least(0)
        .required();
  if (info_of(c.style).mixes()) {
    s.key("mixing", c.mixing,
          "The mean that gives an unlisted pair all but epsilon, whose mean is geometric. With none, every "
          "pair must be listed.")
        .otherwise("arithmetic, but a data file's coefficients may need it");
  }
  if (!info_of(c.style).lammps_names.empty()) {
    s.key("file_style", c.file_style, "The LAMMPS style that a data file's coefficients are to be read in.")
        .otherwise("the one that the file names");
    s.key("file_cutoffs", c.file_cutoffs, "Whether a data file's cutoffs come before the term's.")
        .otherwise("true, if the longest of them is the term's");
  }
  s.key("partial", c.partial, "Pairs of types that are not listed do not interact.");
  declare_pair_values(s, parameters, c.values, "each pair's own");
  declare_coefficients(s, c.coefficients,
                       "An entry for each pair of types that differs from the term's own values.",
                       [style = c.style, parameters](PairEntryConfig& entry) {
                         return pair_entry_section(style, parameters, entry);
                       })
      .otherwise(info_of(c.style).lammps_names.empty() ? "none"
                                                       : "the data file's, if the term has no values");
  return s;
}

/// The formula is read first, because its names become keys.
void read_formula_first(const Document& value, PairConfig& config) {
  const Document& energy = *value.find("energy");
  if (!energy.is_scalar() || trim(energy.scalar).empty())
    expected("a formula, in quotes if it has a comma", energy);
  config.energy = energy.scalar;
  std::set<std::string> taken = {"energy", "cutoff",  "shift",        "force_shift",
                                 "switch", "partial", "coefficients", "types"};
  for (const PairParameter& parameter : parameters_of(config)) {
    if (!taken.insert(lowercase(parameter.name)).second)
      throw InputError(
          fmt::format("'{}' would be mistaken for another key, since keys ignore letter case; rename it",
                      parameter.name));
  }
}

}  // namespace

void declare_pair_term(Section& s, PairStyle style, std::optional<PairConfig>& term) {
  const auto read = [&term, style](const Document& value, DeckReader& reader) {
    PairConfig& config = term.emplace(PairConfig{style});
    const size_t errors = reader.errors().size();
    if (const Document* energy = value.find("energy"); style == PairStyle::formula && energy != nullptr)
      reader.within("energy", *energy, [&] { read_formula_first(value, config); });
    if (reader.errors().size() == errors) pair_section(config).read(value, reader);
    check_endings(config);
  };
  const auto schema = [style] {
    PairConfig defaults{style};
    return pair_section(defaults).schema();
  };
  s.custom_key(
      info_of(style).key, fmt::format("{}: {}", info_of(style).title, info_of(style).help), read,
      [&term] { return term ? pair_section(*term).write() : Document(); }, schema);
}

}  // namespace mote
