#include "io/formats/gromacs/top_parameters.hpp"
#include <fmt/format.h>
#include <bit>
#include <climits>
#include "sim/base/names.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

bool TopParameters::add(const std::string& directive, const TopLine& line) {
  static const std::map<std::string, size_t> arities = {
      {"bondtypes", 2},  {"constrainttypes", 2}, {"pairtypes", 2}, {"nonbond_params", 2},
      {"angletypes", 3}, {"dihedraltypes", 4},   {"cmaptypes", 5}};
  if (directive == "defaults") {
    add_defaults(line);
  } else if (directive == "atomtypes") {
    add_atom_type(line);
  } else if (arities.contains(directive)) {
    add_terms(directive, line, arities.at(directive));
  } else {
    // GROMACS itself has no use for these any more.
    return directive == "implicit_genborn_params" || directive == "implicit_surface_params";
  }
  return true;
}

void TopParameters::add_defaults(const TopLine& line) {
  if (defaults_) throw InputError("this is the second [ defaults ]; include only one force field");
  Names words = line.words(2);
  words.resize(std::max<size_t>(words.size(), 5), "1");
  if (top_integer(words[0]) != 1) throw InputError("Buckingham's potential is not supported in a topology");
  if (words.size() > 5 && top_real(words[5]) != 12)
    throw InputError("a repulsion with a power other than 12 is not supported");
  defaults_ = {top_integer(words[1]), lowercase(words[2]).starts_with('y'), top_real(words[3]),
               top_real(words[4])};
  if (defaults_->rule < 1 || defaults_->rule > 3) throw InputError("the combination rule must be 1, 2 or 3");
}

/// The bonded name and the atomic number may each be missing, which the place of the particle's kind shows.
void TopParameters::add_atom_type(const TopLine& line) {
  const Names words = line.words(6);
  const auto is_kind = [&](size_t k) {
    return words[k].size() == 1 && std::isalpha(static_cast<unsigned char>(words[k][0])) != 0;
  };
  const size_t kind = is_kind(5) ? 5 : is_kind(3) ? 3 : 4;
  if (!is_kind(kind) || words.size() < kind + 3)
    throw InputError("expected a name, a mass, a charge, a kind like A, and two numbers");
  const bool has_bonded_name = kind == 5 || (kind == 4 && !parse_integer(words[1]));
  const bool has_number = kind == 5 || (kind == 4 && !has_bonded_name);
  atom_types_[words[0]] = {words[0],
                           words[has_bonded_name ? 1 : 0],
                           has_number ? top_integer(words[kind - 3]) : 0,
                           top_real(words[kind - 2]),
                           top_real(words[kind - 1]),
                           {top_real(words[kind + 1]), top_real(words[kind + 2])},
                           same_name(words[kind], "S")};
}

TopParameters::Key TopParameters::key_for(const std::string& directive, int64_t function, Names types) {
  if (directive != "cmaptypes") types = std::min(types, Names(types.rbegin(), types.rend()));
  return {directive, directive == "dihedraltypes" && function == 9 ? 1 : function, std::move(types)};
}

void TopParameters::add_terms(const std::string& directive, const TopLine& line, size_t arity) {
  Names words = line.words(3);
  // A torsion may name just two types: the outer ones of a harmonic improper, or else the inner ones.
  if (arity == 4 && words[2].size() == 1 && parse_integer(words[2])) {
    const bool is_outer = words[2] == "2";
    words.insert(words.begin() + (is_outer ? 1 : 2), "X");
    words.insert(words.begin() + (is_outer ? 1 : 0), "X");
  }
  if (words.size() <= arity) throw InputError(fmt::format("expected {} types and a function", arity));
  const int64_t function = top_integer(words[arity]);
  Values values;
  // GROMACS lets a remark follow the numbers with no semicolon.
  for (size_t k = arity + 1; k < words.size() && parse_real(words[k]); ++k)
    values.push_back(top_real(words[k]));
  words.resize(arity);
  for (size_t end = 0; end < 2 && directive == "nonbond_params"; ++end)
    partners_[words[end]].push_back(words[1 - end]);
  Entry& entry =
      entries_.try_emplace(key_for(directive, function, words), Entry{entries_.size()}).first->second;
  const bool adds_up = arity == 4 && function == 9;
  if (std::ranges::count(entry.terms, values) > 0) return;
  if (adds_up && !entry.terms.empty() && latest_ != &entry)
    throw InputError("these types already have other torsion terms, on lines that are not next to this one");
  if (!adds_up) entry.terms.clear();
  entry.terms.push_back(std::move(values));
  latest_ = &entry;
}

const TopParameters::Defaults& TopParameters::defaults() const {
  if (!defaults_) throw InputError("there is no [ defaults ], so no force field has been included");
  return *defaults_;
}

const TopParameters::AtomType& TopParameters::atom_type(const std::string& name) const {
  const auto found = atom_types_.find(name);
  if (found == atom_types_.end())
    throw InputError(fmt::format("the type {} is not in [ atomtypes ]", shown(name)));
  if (found->second.is_shell)
    throw InputError(
        fmt::format("the type {} is a shell or Drude particle, which is not supported", shown(name)));
  return found->second;
}

VdwParameters TopParameters::vdw_of(std::span<const double> values) const {
  if (values.size() < 2) throw InputError("expected two Lennard-Jones parameters");
  if (defaults().rule == 1)
    return VdwParameters::of_powers(values[1] * kilojoule * std::pow(nanometre, 12),
                                    values[0] * kilojoule * std::pow(nanometre, 6));
  if (values[0] < 0)
    throw InputError("a negative sigma, for a Lennard-Jones term that only repels, is not supported");
  return {values[1] * kilojoule, values[0] * nanometre};
}

/// Of the torsions that match, the first with the fewest wildcards counts.
std::span<const TopParameters::Values> TopParameters::find(const std::string& directive, int64_t function,
                                                           const Names& types) const {
  std::span<const Values> best;
  std::pair<int, size_t> best_rank(INT_MAX, 0);
  for (unsigned wild = 0; wild < (directive == "dihedraltypes" ? 16U : 1U); ++wild) {
    if (std::popcount(wild) > best_rank.first) continue;
    Names pattern = types;
    for (size_t k = 0; k < pattern.size(); ++k) {
      if ((wild >> k & 1) != 0) pattern[k] = "X";
    }
    const auto found = entries_.find(key_for(directive, function, std::move(pattern)));
    if (found == entries_.end() || std::pair(std::popcount(wild), found->second.order) > best_rank) continue;
    best = found->second.terms;
    best_rank = {std::popcount(wild), found->second.order};
  }
  return best;
}

TopParameters::Names TopParameters::partners_of(const std::string& type) const {
  return partners_.contains(type) ? partners_.at(type) : Names();
}

}  // namespace mote
