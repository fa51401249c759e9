#include "io/formats/topology/topology_builder.hpp"
#include <fmt/format.h>
#include <fmt/ranges.h>
#include "io/formats/common/named_rows.hpp"
#include "kernels/bonded/torsion.hpp"
#include "sim/base/elements.hpp"
#include "sim/base/names.hpp"
#include "sim/model/pair_hint.hpp"
#include "sim/molecules/site_table.hpp"
#include "sim/molecules/whole_molecules.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

namespace {

BondedList& list_named(Topology& topology, const std::string& kind) {
  const auto* usual = std::ranges::find(usual_bonded_kinds, kind);
  if (usual == usual_bonded_kinds.end()) return entry_for(topology.others, kind);
  return *std::array{&topology.bonds, &topology.angles, &topology.dihedrals, &topology.impropers}.at(
      usual - usual_bonded_kinds.begin());
}

/// The types of two parts join by name, so a name must follow from the parameters.
std::string name_for_parameters(const std::string& style, const std::vector<double>& values) {
  return fmt::format("t{:016x}",
                     std::hash<std::string>()(fmt::format("{} {}", style, fmt::join(values, " "))));
}

void check_distinct(std::span<const int32_t> members) {
  for (const int32_t member : members) {
    if (std::ranges::count(members, member) > 1)
      throw InputError("one interaction names the same atom twice");
  }
}

/// Appends copies of the values from `first` on, each changed by shift(value, number of the copy).
template <class T, class Shift>
void append_shifted(std::vector<T>& values, size_t first, int32_t copies, const Shift& shift) {
  const size_t end = values.size();
  for (int32_t copy = 1; copy <= copies && first < end; ++copy) {
    for (size_t k = first; k < end; ++k) shift(values.emplace_back(T(values[k])), copy);
  }
}

void check_sites_and_masses(const Structure& part) {
  std::vector<bool> is_site(part.mass.size());
  const BondedList& sites = part.topology.named(virtual_site_kind);
  for (size_t k = 0; k < sites.size(); ++k) is_site[sites[k][0]] = true;
  for (size_t atom = 0; atom < is_site.size(); ++atom) {
    if (is_site[atom] ? part.mass[atom] == 0 : part.mass[atom] > 0) continue;
    throw InputError(fmt::format("atom {} has a mass of {:g}, but {}", atom + 1, part.mass[atom],
                                 is_site[atom] ? "is a virtual site" : "no rule makes it a virtual site"));
  }
}

std::vector<int64_t> molecule_ids(const Topology& topology, int32_t atoms) {
  const WholeMolecules molecules(topology, atoms);
  std::vector<int64_t> ids(atoms);
  for (size_t molecule = 0; molecule < molecules.size(); ++molecule) {
    for (const int32_t atom : molecules[molecule]) ids[atom] = static_cast<int64_t>(molecule) + 1;
  }
  return ids;
}

}  // namespace

VdwParameters VdwParameters::of_powers(double c12, double c6) {
  if (c12 == 0 && c6 == 0) return {};
  if (!(c12 > 0 && c6 > 0))
    throw InputError("Lennard-Jones terms that only repel, or only attract, are not supported");
  return {c6 * c6 / (4 * c12), std::pow(c12 / c6, 1.0 / 6)};
}

int32_t TopologyBuilder::add_type(std::string name, VdwParameters own) {
  if (part_.labels.size() == max_types)
    throw InputError(fmt::format("there are more than {} types", max_types));
  // A bare number would be taken for the type with that number.
  if (!is_plain_text(name) || parse_real(name)) name = "type" + (is_plain_text(name) ? name : "");
  while (++name_uses_[name] > 1) name += fmt::format("_{}", name_uses_[name]);
  const auto type = static_cast<int32_t>(part_.labels.size());
  part_.labels.push_back({.name = name});
  set_pair(type, type, own);
  return type;
}

VdwParameters TopologyBuilder::pair(int32_t type, int32_t other) const {
  if (const auto given = pairs_.find(std::minmax(type, other)); given != pairs_.end()) return given->second;
  const VdwParameters a = pairs_.at({type, type});
  const VdwParameters b = pairs_.at({other, other});
  return {std::sqrt(a.epsilon * b.epsilon),
          mixing_ == Mixing::geometric ? std::sqrt(a.sigma * b.sigma) : (a.sigma + b.sigma) / 2};
}

void TopologyBuilder::set_pair(int32_t type, int32_t other, VdwParameters given) {
  if (!(given.epsilon >= 0 && given.sigma >= 0) || !std::isfinite(given.epsilon + given.sigma))
    throw InputError("a Lennard-Jones epsilon or sigma is negative, or out of range");
  // A file that lists every pair has rounded those that follow its rule.
  const auto is_near = [](double a, double b) { return std::abs(a - b) <= 1e-7 * b; };
  if (type != other) {
    const VdwParameters mixed = pair(type, other);
    if (is_near(mixed.epsilon, given.epsilon) && (given.epsilon == 0 || is_near(mixed.sigma, given.sigma)))
      return;
  }
  pairs_[std::minmax(type, other)] = given;
}

void TopologyBuilder::begin_residue(const Residue& residue) {
  residue_name_ = packed_name(residue.name);
  chain_ = packed_name(residue.chain);
  const ResidueId id(residue.id);
  resid_ = std::clamp(id.number, -max_particles, max_particles);
  insertion_code_ = id.insertion_code;
  ++residues_;
}

void TopologyBuilder::add_atom(std::string_view name, int32_t type, double mass, double charge,
                               int64_t atomic_number) {
  part_.label.push_back(type);
  part_.mass.push_back(mass);
  part_.charge.push_back(charge);
  if (residues_ == 0) return;
  AtomNames& names = part_.names;
  names.atom.push_back(packed_name(name));
  names.residue.push_back(residue_name_);
  names.chain.push_back(chain_);
  names.element.push_back(packed_name(element_numbered(atomic_number).value_or(Element{}).symbol));
  names.residue_number.push_back(residues_);
  names.resid.push_back(resid_);
  names.insertion_code.push_back(insertion_code_);
}

void TopologyBuilder::add(const std::string& kind, const Members& members, const std::string& style,
                          const Values& values) {
  if (kind != virtual_site_kind) check_distinct(members);
  if (!std::ranges::all_of(values, [](double value) { return std::isfinite(value); }))
    throw InputError("the parameters are out of range");
  BondedList& list = list_named(part_.topology, kind);
  list.arity = static_cast<int32_t>(members.size());
  const auto [entry, is_new] = bonded_types_.try_emplace({kind, style, values}, list.type_names.size());
  if (is_new) {
    list.type_names.push_back(name_for_parameters(style, values));
    list.coefficients.rows.push_back({{list.type_names.back()}, style, values});
    list.coefficients.styles = Coefficients::Styles::by_type;
  }
  list.type.push_back(entry->second);
  list.members.insert(list.members.end(), members.begin(), members.end());
}

void TopologyBuilder::add_wave(const Members& members, double k, double n, double degrees) {
  check_distinct(members);
  if (k == 0) return;
  if (n != std::round(n) || std::abs(n) > 100)
    throw InputError("a torsion's multiplicity must be a whole number, up to 100");
  Wave wave{{members[0], members[1], members[2], members[3]}, k, n, degrees};
  if (members[0] > members[3]) std::ranges::reverse(wave.members);
  waves_.push_back(wave);
}

void TopologyBuilder::add_one_four_pair(const Members& members, VdwParameters vdw, double coulomb_factor) {
  add("one_four_pair", members, "one_four_pair", {vdw.epsilon, vdw.sigma, coulomb_factor});
}

void TopologyBuilder::add_site(Members members, SiteStyle style, const Values& values) {
  members.resize(5, int32_t{members.at(1)});
  add(virtual_site_kind, members, std::string(site_style_names.at(static_cast<size_t>(style))), values);
}

void TopologyBuilder::add_restraint(const AtomRestraint& restraint) {
  if (lower(restraint.stiffness, Vec3d{}) != Vec3d{} || restraint.radius < 0)
    throw InputError("a restraint with a negative stiffness or radius is not supported");
  if (restraint.stiffness != Vec3d{}) restraints_.push_back(restraint);
}

void TopologyBuilder::exclude(int32_t atom, int32_t other) {
  if (atom != other) exclusions_.emplace_back(std::minmax(atom, other));
}

void TopologyBuilder::add_molecules(int64_t count, const std::function<void()>& add_one) {
  const int32_t first_atom = atoms();
  const int64_t residues_before = residues_;
  const int64_t resid_before = resid_;
  const std::array<size_t, 3> before = {waves_.size(), exclusions_.size(), restraints_.size()};
  std::vector<size_t> sizes = mapped(part_.topology.kinds(), &BondedList::size);
  add_one();
  const auto copies = static_cast<int32_t>(count - 1);
  const int32_t size = atoms() - first_atom;
  const int64_t residues = residues_ - residues_before;
  const auto repeat = [&](auto& values, size_t first, int64_t step) {
    append_shifted(values, first, copies,
                   [&]<class T>(T& value, int32_t copy) { value += static_cast<T>(copy * step); });
  };
  AtomNames& names = part_.names;
  if (residues == 1) std::fill(names.resid.begin() + first_atom, names.resid.end(), resid_before + 1);
  repeat(part_.label, first_atom, 0);
  repeat(part_.mass, first_atom, 0);
  repeat(part_.charge, first_atom, 0);
  for (auto* array : {&names.atom, &names.residue, &names.chain, &names.element, &names.insertion_code})
    repeat(*array, first_atom, 0);
  repeat(names.residue_number, first_atom, residues);
  repeat(names.resid, first_atom, residues == 1 ? 1 : 0);
  residues_ += residues * copies;
  resid_ = names.resid.back();
  sizes.resize(part_.topology.kind_count());
  for (size_t kind = 0; kind < sizes.size(); ++kind) {
    BondedList& list = *part_.topology.kinds()[kind];
    repeat(list.type, sizes[kind], 0);
    repeat(list.members, sizes[kind] * list.arity, size);
  }
  append_shifted(waves_, before[0], copies, [&](Wave& wave, int32_t copy) {
    for (int32_t& member : wave.members) member += copy * size;
  });
  append_shifted(exclusions_, before[1], copies, [&](Pair& pair, int32_t copy) {
    pair = {pair.first + copy * size, pair.second + copy * size};
  });
  append_shifted(restraints_, before[2], copies,
                 [&](AtomRestraint& restraint, int32_t copy) { restraint.atom += copy * size; });
}

/// One torsion holds all the waves of its atoms, so that its angle is worked out once.
void TopologyBuilder::add_merged_waves(const BondGraph& graph) {
  std::ranges::stable_sort(waves_, {}, &Wave::members);
  for (size_t next = 0; next < waves_.size();) {
    const std::array<int32_t, 4> atoms = waves_[next].members;
    Values values = {0};
    for (; next < waves_.size() && waves_[next].members == atoms && values[0] < most_torsion_waves;
         ++next, ++values[0])
      values.insert(values.end(), {waves_[next].k, waves_[next].n, waves_[next].degrees});
    const bool is_chain =
        graph.joins(atoms[0], atoms[1]) && graph.joins(atoms[1], atoms[2]) && graph.joins(atoms[2], atoms[3]);
    add(is_chain ? "dihedral" : "improper", {atoms.begin(), atoms.end()}, "fourier", values);
  }
}

/// Pairs up to three bonds apart are excluded by default, so only the exceptions to that are listed.
void TopologyBuilder::add_special_pairs(const BondGraph& graph) {
  std::ranges::sort(exclusions_);
  exclusions_.erase(std::unique(exclusions_.begin(), exclusions_.end()), exclusions_.end());
  std::vector<bool> is_near(exclusions_.size());
  graph.for_each_pair_within(3, [&](int32_t atom, int32_t other, int64_t /*apart*/) {
    const auto found = std::ranges::lower_bound(exclusions_, Pair(atom, other));
    if (found == exclusions_.end() || *found != Pair(atom, other))
      return add(special_pair_kind, {atom, other}, "factors", {1, 1});
    is_near[found - exclusions_.begin()] = true;
  });
  for (size_t k = 0; k < exclusions_.size(); ++k) {
    if (!is_near[k]) add(special_pair_kind, {exclusions_[k].first, exclusions_[k].second}, "factors", {0, 0});
  }
}

void TopologyBuilder::add_pair_rows() {
  for (const auto& [types, given] : pairs_) {
    part_.pair_coefficients.rows.push_back(
        {{part_.labels[types.first].name, part_.labels[types.second].name},
         mixing_ == Mixing::geometric ? geometric_lj_style : arithmetic_lj_style,
         {given.epsilon, given.sigma}});
  }
}

TopologyFile TopologyBuilder::finish() && {
  const BondGraph graph(atoms(), part_.topology.bonds.members);
  add_merged_waves(graph);
  add_special_pairs(graph);
  add_pair_rows();
  for (const TypeLabel& label : part_.labels) paired_types_.erase(label.name);
  part_.types_with_unlisted_pairs.assign(paired_types_.begin(), paired_types_.end());
  check_sites_and_masses(part_);
  part_.molecule = molecule_ids(part_.topology, atoms());
  return {std::move(part_), std::move(restraints_)};
}

}  // namespace mote
