#include "io/formats/gromacs/top_molecule.hpp"
#include <fmt/format.h>
#include <fmt/ranges.h>
#include "sim/base/rotation.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

namespace {

/// One line of a directive: atoms, a function, and parameters.
struct TopInteraction {
  std::string directive;
  TopologyBuilder::Members members;
  int64_t function = 1;
  std::vector<double> values;

  [[noreturn]] void refuse() const {
    throw InputError(fmt::format("function {} of [ {} ] is not supported", function, directive));
  }

  /// Any further values are those of state B, which must be the same.
  void expect_values(size_t count) const {
    if (values.size() < count)
      throw InputError(fmt::format("function {} of [ {} ] needs {} parameters, but has {}", function,
                                   directive, count, values.size()));
    if (values.size() > 2 * count ||
        !std::equal(values.begin() + static_cast<std::ptrdiff_t>(count), values.end(), values.begin()))
      throw InputError("there are further parameters, and a state B for free energies is not supported");
  }
};

/// A spring's energy has a factor 1/2 in GROMACS, and none in Mote.
constexpr double angle_spring = kilojoule / 2;
constexpr double length_spring = angle_spring / (nanometre * nanometre);

void add_top_angle(const TopInteraction& angle, TopologyBuilder& builder) {
  static const std::map<int64_t, std::string> styles = {
      {1, "harmonic"}, {2, "cosine/squared"}, {5, "charmm"}, {10, "cosine/squared/restricted"}};
  if (!styles.contains(angle.function)) angle.refuse();
  const std::vector<double>& v = angle.values;
  angle.expect_values(angle.function == 5 ? 4 : 2);
  std::vector<double> values = {v[1] * angle_spring, v[0]};
  if (angle.function == 5) values.insert(values.end(), {v[3] * length_spring, v[2] * nanometre});
  builder.add("angle", angle.members, styles.at(angle.function), values);
}

void add_top_torsion(const TopInteraction& torsion, TopologyBuilder& builder) {
  const std::vector<double>& v = torsion.values;
  if (torsion.function == 1 || torsion.function == 4 || torsion.function == 9) {
    torsion.expect_values(3);
    builder.add_wave(torsion.members, v[1] * kilojoule, v[2], v[0]);
  } else if (torsion.function == 2) {
    torsion.expect_values(2);
    builder.add("improper", torsion.members, "signed", {v[1] * angle_spring, std::remainder(v[0], 360)});
  } else if (torsion.function == 3 || torsion.function == 5) {
    const size_t count = torsion.function == 3 ? 6 : 4;
    torsion.expect_values(count);
    builder.add("dihedral", torsion.members, count == 6 ? "ryckaert_bellemans" : "opls",
                mapped(std::span(v).first(count), [](double value) { return value * kilojoule; }));
  } else {
    torsion.refuse();
  }
}

void add_top_cmap(const TopInteraction& cmap, TopologyBuilder& builder) {
  const std::vector<double>& v = cmap.values;
  if (cmap.function != 1) cmap.refuse();
  if (v.size() < 2 || v[0] != v[1] || static_cast<double>(v.size() - 2) != v[0] * v[1])
    throw InputError("its grid must be square, with an energy for each point");
  std::vector<double> values =
      mapped(std::span(v).subspan(1), [](double value) { return value * kilojoule; });
  values[0] = v[0];
  builder.add("cmap", cmap.members, "grid", values);
}

void add_top_site(const TopInteraction& site, TopologyBuilder& builder) {
  const std::vector<double>& v = site.values;
  const auto is = [&](size_t parents, int64_t function, size_t values) {
    if (site.members.size() != parents + 1 || site.function != function) return false;
    if (v.empty() && values > 0)
      throw InputError("a virtual site needs its parameters, which Mote does not derive from the bonds");
    site.expect_values(values);
    return true;
  };
  const auto add = [&](SiteStyle style, const std::vector<double>& values) {
    builder.add_site(site.members, style, values);
  };
  if (is(1, 1, 0) || is(2, 1, 1) || is(3, 1, 2)) return add(SiteStyle::linear, v);
  if (is(2, 2, 1)) return add(SiteStyle::fixed_distance, {1, 0, 0, v[0] * nanometre});
  if (is(3, 2, 2)) return add(SiteStyle::fixed_distance, {1 - v[0], v[0], 0, v[1] * nanometre});
  if (is(3, 3, 2))
    return add(SiteStyle::local_frame, {1, 0, 0, -1, 1, 0, v[1] * nanometre * std::cos(radians_of(v[0])),
                                        v[1] * nanometre * std::sin(radians_of(v[0]))});
  if (is(3, 4, 3)) return add(SiteStyle::out_of_plane, {v[0], v[1], v[2] / nanometre});
  if (is(4, 2, 3)) return add(SiteStyle::local_frame, {-1, v[0], 0, -1, 0, v[1], 0, 0, v[2] * nanometre});
  site.refuse();
}

void add_top_restraint(const TopInteraction& restraint, TopologyBuilder& builder) {
  if (restraint.function != 1 && restraint.function != 2) restraint.refuse();
  restraint.expect_values(3);
  const std::vector<double>& v = restraint.values;
  if (restraint.function == 1)
    return builder.add_restraint({restraint.members[0], Vec3d{v[0], v[1], v[2]} * (2 * length_spring)});
  // These are a sphere, a cylinder along z, layers across each axis, and cylinders along each.
  constexpr std::array<Vec3d, 8> axes = {
      {{1, 1, 1}, {1, 1, 0}, {1, 0, 0}, {0, 1, 0}, {0, 0, 1}, {0, 1, 1}, {1, 0, 1}, {1, 1, 0}}};
  if (v[0] < 1 || v[0] > 8) throw InputError("a flat-bottomed restraint's geometry must be from 1 to 8");
  builder.add_restraint({restraint.members[0],
                         axes.at(static_cast<size_t>(v[0]) - 1) * (v[2] * 2 * length_spring),
                         v[1] * nanometre});
}

class TopMoleculeReader {
 public:
  TopMoleculeReader(const TopMolecule& molecule, const TopParameters& parameters, TopTypes& types,
                    TopologyBuilder& builder)
      : molecule_(molecule), parameters_(parameters), types_(types), builder_(builder) {}

  void read() {
    for (const TopLine& line : molecule_.atoms)
      at_place([&] { return line.place(); }, [&] { add_atom(line); });
    for (const auto& entry : molecule_.directives) {
      for (const TopLine& line : entry.second)
        at_place([&] { return line.place(); }, [&] { add_line(entry.first, line); });
    }
    BondGraph(atoms_.size(), excluding_ends_)
        .for_each_pair_within(molecule_.excluded_bonds, [&](int32_t atom, int32_t other, int64_t /*apart*/) {
          builder_.exclude(first_ + atom, first_ + other);
        });
  }

 private:
  struct Atom {
    const TopParameters::AtomType* type;
    double mass, charge;
  };

  const Atom& atom(int32_t index) const { return atoms_[index - first_]; }

  int32_t index_of(const TopParameters::AtomType& type) {
    if (const auto known = types_.find(type.name); known != types_.end()) return known->second;
    const auto listed = [&](const std::string& other) {
      return parameters_.find("nonbond_params", 1, {type.name, other});
    };
    const int32_t index = builder_.add_type(
        type.name, parameters_.vdw_of(listed(type.name).empty() ? type.vdw : listed(type.name)[0]));
    // The rule mixes the values of [ atomtypes ], even where a type's pair with itself is listed.
    for (const auto& [name, other] : types_)
      builder_.set_pair(
          index, other,
          parameters_.vdw_of(listed(name).empty() ? mixed(type.vdw, parameters_.atom_type(name).vdw)
                                                  : listed(name)[0]));
    builder_.note_own_pairs(parameters_.partners_of(type.name));
    return types_[type.name] = index;
  }

  std::vector<double> mixed(const std::vector<double>& a, const std::vector<double>& b) const {
    if (std::min(a[0], b[0]) < 0) return {-1, 0};
    return {parameters_.defaults().rule == 2 ? (a[0] + b[0]) / 2 : std::sqrt(a[0] * b[0]),
            std::sqrt(a[1] * b[1])};
  }

  Atom state_in(std::span<const std::string> words, size_t type_at, size_t charge_at) const {
    const TopParameters::AtomType& type = parameters_.atom_type(words[type_at]);
    return {&type, words.size() > charge_at + 1 ? top_real(words[charge_at + 1]) : type.mass,
            words.size() > charge_at ? top_real(words[charge_at]) : type.charge};
  }

  void add_atom(const TopLine& line) {
    const std::vector<std::string> words = line.words(5);
    if (top_integer(words[0]) != std::ssize(atoms_) + 1)
      throw InputError("the atoms must be numbered in order, from 1");
    const Atom& own = atoms_.emplace_back(state_in(words, 1, 6));
    if (const Atom b = words.size() > 8 ? state_in(words, 8, 9) : own;
        b.type != own.type || b.mass != own.mass || b.charge != own.charge)
      throw InputError("the atom has a state B for free energies, which is not supported");
    if (const std::string residue = words[2] + " " + words[3]; std::exchange(residue_, residue) != residue) {
      // pdb2gmx gives names like Protein_chain_A.
      const size_t chain = molecule_.name.find("_chain_");
      builder_.begin_residue(
          {words[3], std::string_view(molecule_.name).substr(chain == std::string::npos ? 0 : chain + 7),
           words[2]});
    }
    builder_.add_atom(words[4], index_of(*own.type), own.mass, own.charge, own.type->atomic_number);
  }

  int32_t member(const std::string& word) const {
    const int64_t number = top_integer(word);
    if (number < 1 || number > std::ssize(atoms_))
      throw InputError(fmt::format("the molecule {} has {} atoms, so there is no atom {}",
                                   shown(molecule_.name), atoms_.size(), number));
    return first_ + static_cast<int32_t>(number) - 1;
  }

  void add_line(const std::string& directive, const TopLine& line) {
    static const std::map<std::string, size_t> arities = {
        {"bonds", 2},          {"constraints", 2},    {"pairs", 2},          {"angles", 3},
        {"dihedrals", 4},      {"cmap", 5},           {"settles", 1},        {"position_restraints", 1},
        {"virtual_sites1", 2}, {"virtual_sites2", 3}, {"virtual_sites3", 4}, {"virtual_sites4", 5}};
    if (directive == "virtual_sitesn") return add_central_site(line.words(3));
    if (directive == "exclusions") {
      const std::vector<std::string> words = line.words();
      for (const std::string& word : words) builder_.exclude(member(words[0]), member(word));
      return;
    }
    if (!arities.contains(directive))
      throw InputError(fmt::format("the directive {} is not supported", shown(directive)));
    const size_t arity = arities.at(directive);
    const std::vector<std::string> words = line.words(arity);
    TopInteraction given{directive, mapped(std::span(words).first(arity),
                                           [&](const std::string& word) { return member(word); })};
    if (words.size() > arity) {
      given.function = top_integer(words[arity]);
      given.values = mapped(std::span(words).subspan(arity + 1), top_real);
    }
    if (directive == "pairs") return add_pair(given);
    if (directive == "settles") return add_settle(given);
    if (directive == "position_restraints") return add_top_restraint(given, builder_);
    if (directive.starts_with("virtual_sites")) return add_top_site(given, builder_);
    add_with_parameters(given);
  }

  void add_with_parameters(TopInteraction given) {
    const auto add = [&] {
      if (given.directive == "angles") return add_top_angle(given, builder_);
      if (given.directive == "dihedrals") return add_top_torsion(given, builder_);
      given.directive == "cmap" ? add_top_cmap(given, builder_) : add_bond(given);
    };
    if (!given.values.empty() || (given.directive == "bonds" && given.function == 5)) return add();
    const std::string table =
        given.directive.substr(0, given.directive.size() - (given.directive == "cmap" ? 0 : 1)) + "types";
    const auto names = mapped(given.members, [&](int32_t index) { return atom(index).type->bonded_name; });
    const std::span<const std::vector<double>> terms = parameters_.find(table, given.function, names);
    if (terms.empty())
      throw InputError(
          fmt::format("[ {} ] has no function {} for {}", table, given.function, fmt::join(names, " ")));
    for (const std::vector<double>& values : terms) {
      given.values = values;
      add();
    }
  }

  void add_bond(const TopInteraction& bond) {
    const std::vector<double>& v = bond.values;
    const bool is_constraint = bond.directive == "constraints";
    if (is_constraint && (bond.function == 1 || bond.function == 2)) {
      // Martini's files leave a stiffness after the length, for when these lines serve as bonds.
      constexpr double longest_length = 10;
      if (v.size() != 2 || v[1] < longest_length) bond.expect_values(1);
      builder_.add("bond", bond.members, "constraint", {v[0] * nanometre});
    } else if (!is_constraint && bond.function == 5) {
      builder_.add("bond", bond.members, "none", {});
    } else if (!is_constraint && (bond.function == 1 || bond.function == 6)) {
      bond.expect_values(2);
      builder_.add("bond", bond.members, bond.function == 1 ? "harmonic" : "spring",
                   {v[1] * length_spring, v[0] * nanometre});
    } else if (bond.function == 2) {
      bond.expect_values(2);
      builder_.add("bond", bond.members, "gromos",
                   {v[1] * kilojoule / (4 * std::pow(nanometre, 4)), v[0] * nanometre});
    } else {
      bond.refuse();
    }
    if (bond.function != (is_constraint ? 2 : 6))
      excluding_ends_.insert(excluding_ends_.end(), {bond.members[0] - first_, bond.members[1] - first_});
  }

  void add_pair(const TopInteraction& pair) {
    if (pair.function != 1) pair.refuse();
    const TopParameters::Defaults& defaults = parameters_.defaults();
    const TopParameters::Names names = {atom(pair.members[0]).type->name, atom(pair.members[1]).type->name};
    const auto listed = parameters_.find("pairtypes", 1, names);
    VdwParameters vdw = builder_.pair(types_.at(names[0]), types_.at(names[1]));
    if (!pair.values.empty()) {
      pair.expect_values(2);
      vdw = parameters_.vdw_of(pair.values);
    } else if (!listed.empty()) {
      vdw = parameters_.vdw_of(listed[0]);
    } else if (defaults.makes_pairs) {
      vdw.epsilon *= defaults.vdw_factor;
    } else {
      throw InputError(
          fmt::format("[ pairtypes ] has nothing for {}, and gen-pairs is no", fmt::join(names, " ")));
    }
    builder_.add_one_four_pair(pair.members, vdw, defaults.coulomb_factor);
  }

  void add_settle(const TopInteraction& settle) {
    if (settle.function != 1) settle.refuse();
    settle.expect_values(2);
    const int32_t oxygen = settle.members[0];
    if (oxygen + 2 >= builder_.atoms()) throw InputError("two hydrogens must follow the oxygen");
    for (const int32_t hydrogen : {oxygen + 1, oxygen + 2})
      builder_.add("bond", {oxygen, hydrogen}, "constraint", {settle.values[0] * nanometre});
    builder_.add("bond", {oxygen + 1, oxygen + 2}, "constraint", {settle.values[1] * nanometre});
  }

  /// The site lies at the mean of its parents: a plain one, one by mass, or one with given weights.
  void add_central_site(const std::vector<std::string>& words) {
    const int64_t function = top_integer(words[1]);
    if (function < 1 || function > 3) TopInteraction{"virtual_sitesn", {}, function}.refuse();
    if (function == 3 && words.size() % 2 != 0) throw InputError("each atom needs a weight");
    std::vector<std::pair<int32_t, double>> parents;
    double total = 0;
    for (size_t k = 2; k < words.size(); k += function == 3 ? 2 : 1) {
      const int32_t parent = member(words[k]);
      total += parents
                   .emplace_back(parent, function == 1   ? 1
                                         : function == 2 ? atom(parent).mass
                                                         : top_real(words[k + 1]))
                   .second;
    }
    for (size_t first = 1; first == 1 || first < parents.size(); first += 3) {
      TopologyBuilder::Members members = {member(words[0]), parents[0].first};
      std::vector<double> weights;
      for (size_t k = first; k < std::min(first + 3, parents.size()); ++k) {
        members.push_back(parents[k].first);
        weights.push_back(parents[k].second / total);
      }
      builder_.add_site(members, SiteStyle::linear, weights);
    }
  }

  const TopMolecule& molecule_;
  const TopParameters& parameters_;
  TopTypes& types_;
  TopologyBuilder& builder_;
  int32_t first_ = builder_.atoms();
  std::vector<Atom> atoms_;
  std::string residue_;
  std::vector<int32_t> excluding_ends_;  ///< Of the bonds along which exclusions are counted.
};

}  // namespace

void add_top_molecule(const TopMolecule& molecule, const TopParameters& parameters, TopTypes& types,
                      TopologyBuilder& builder) {
  TopMoleculeReader(molecule, parameters, types, builder).read();
}

}  // namespace mote
