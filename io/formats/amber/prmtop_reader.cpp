#include <fmt/format.h>
#include "io/formats/amber/prmtop_file.hpp"
#include "io/formats/topology/topology_builder.hpp"
#include "sim/base/rotation.hpp"
#include "sim/model/hydrogens.hpp"

namespace mote {

namespace {

class PrmtopReader {
 public:
  explicit PrmtopReader(const std::filesystem::path& path) : name_(path.string()), file_(path) {}

  TopologyFile read() {
    check_unsupported_models();
    add_atoms();
    add_exclusions();
    add_bonds_and_angles();
    add_torsions();
    add_cmaps();
    add_water_sites();
    TopologyFile topology = at_place([&] { return name_; }, [&] { return std::move(builder_).finish(); });
    topology.needs_box = pointer(box_kind) > 0;
    topology.needs_tilt = pointer(box_kind) == 2;
    return topology;
  }

 private:
  using Members = TopologyBuilder::Members;
  /// These are places in POINTERS. Each count of interactions with hydrogen is followed by that of the rest.
  enum Pointer {
    atom_count = 0,
    vdw_types = 1,
    bond_count = 2,
    angle_count = 4,
    torsion_count = 6,
    residue_count = 11,
    perturbed = 20,
    box_kind = 27,
    cap = 29
  };

  size_t pointer(size_t place) const {
    const std::span<const double> values = file_.numbers("POINTERS");
    if (values.size() <= cap) file_.fail("POINTERS", "expected at least 30 values");
    return index_from("POINTERS", values[place] + 1, max_particles);
  }

  /// Turns a number that counts from 1 into an index.
  int32_t index_from(const std::string& flag, double number, size_t count) const {
    if (number < 1 || number > static_cast<double>(count) || number != std::round(number))
      file_.fail(flag, "a count or an index is out of range");
    return static_cast<int32_t>(number) - 1;
  }

  double value_in(const std::string& flag, double number) const {
    return file_.numbers(flag)[index_from(flag, number, file_.numbers(flag).size())];
  }

  void check_unsupported_models() const {
    if (pointer(perturbed) > 0) file_.fail("POINTERS", "a perturbed topology is not supported");
    if (pointer(cap) > 0) file_.fail("POINTERS", "a cap of solvent is not supported");
    for (const auto& [flag, model] : {std::pair{"IPOL", "polarisable atoms"},
                                      {"HBOND_ACOEF", "10-12 hydrogen bonds"},
                                      {"HBOND_BCOEF", "10-12 hydrogen bonds"}}) {
      if (file_.has(flag) &&
          std::ranges::any_of(file_.numbers(flag), [](double value) { return value != 0; }))
        file_.fail(flag, fmt::format("{} are not supported", model));
    }
  }

  VdwParameters vdw_between(int32_t index, int32_t other) const {
    const size_t types = pointer(vdw_types);
    const double number = file_.numbers("NONBONDED_PARM_INDEX", types * types)[index * types + other];
    // A negative number stands for a 10-12 term, and those are all zero.
    if (number < 0) return {};
    const double c12 = value_in("LENNARD_JONES_ACOEF", number);
    const double c6 = value_in("LENNARD_JONES_BCOEF", number);
    return at_place([&] { return file_.place_of("LENNARD_JONES_ACOEF"); },
                    [&] { return VdwParameters::of_powers(c12, c6); });
  }

  int32_t type_for(const std::string& name, int32_t vdw_index) {
    if (const auto known = types_.find({name, vdw_index}); known != types_.end()) return known->second;
    const int32_t type = builder_.add_type(name, vdw_between(vdw_index, vdw_index));
    for (const auto& [key, other] : types_)
      builder_.set_pair(type, other, vdw_between(vdw_index, key.second));
    return types_[{name, vdw_index}] = type;
  }

  void add_atoms() {
    // This is the root of AMBER's Coulomb constant.
    constexpr double charge_unit = 18.2223;
    const size_t residues = pointer(residue_count);
    const auto labels = file_.names("RESIDUE_LABEL", residues);
    const auto starts = file_.numbers("RESIDUE_POINTER", residues);
    if (residues == 0 || starts[0] != 1 ||
        std::ranges::adjacent_find(starts, std::greater_equal()) != starts.end())
      file_.fail("RESIDUE_POINTER", "the residues must start at atom 1, and follow in order");
    const auto names = file_.names("ATOM_NAME", atoms_);
    const auto type_names = file_.names("AMBER_ATOM_TYPE", atoms_);
    const auto charges = file_.numbers("CHARGE", atoms_);
    const auto indices = file_.numbers("ATOM_TYPE_INDEX", atoms_);
    const auto elements =
        file_.has("ATOMIC_NUMBER") ? file_.numbers("ATOMIC_NUMBER", atoms_) : std::span<const double>();
    const size_t types = pointer(vdw_types);
    size_t next = 0;
    for (size_t atom = 0; atom < atoms_; ++atom) {
      if (next < residues && starts[next] == static_cast<double>(atom + 1)) {
        builder_.begin_residue({labels[next], chain_of(next), std::to_string(next + 1)});
        ++next;
      }
      type_.push_back(type_for(type_names[atom], index_from("ATOM_TYPE_INDEX", indices[atom], types)));
      builder_.add_atom(names[atom], type_.back(), masses_[atom], charges[atom] / charge_unit,
                        elements.empty() ? 0 : std::llround(std::clamp(elements[atom], 0.0, 200.0)));
    }
  }

  /// Blank names at the end of a line leave no trace, so chains are taken only where every residue has one.
  std::string_view chain_of(size_t residue) const {
    const std::span<const std::string> chains = file_.names_if_any("RESIDUE_CHAINID");
    return chains.size() == pointer(residue_count) ? std::string_view(chains[residue]) : "";
  }

  void add_exclusions() {
    const std::string flag = "EXCLUDED_ATOMS_LIST";
    std::span<const double> listed = file_.numbers(flag);
    int32_t atom = 0;
    for (const double number : file_.numbers("NUMBER_EXCLUDED_ATOMS", atoms_)) {
      const size_t count = index_from("NUMBER_EXCLUDED_ATOMS", number + 1, listed.size() + 1);
      for (const double other : listed.first(count)) {
        if (other != 0) builder_.exclude(atom, index_from(flag, other, atoms_));
      }
      listed = listed.subspan(count);
      ++atom;
    }
    if (!listed.empty()) file_.fail(flag, "there are more values than NUMBER_EXCLUDED_ATOMS counts");
  }

  /// Calls visit(atoms, row) for each interaction. A row has three times each atom's index, and then a type.
  void for_each_interaction(const std::string& kind, size_t arity, size_t count_at,
                            const std::function<void(const Members&, std::span<const double>)>& visit) const {
    Members members(arity);
    for (const std::string& flag : {kind + "_INC_HYDROGEN", kind + "_WITHOUT_HYDROGEN"}) {
      for (auto rows = file_.numbers(flag, pointer(count_at++) * (arity + 1)); !rows.empty();
           rows = rows.subspan(arity + 1)) {
        for (size_t k = 0; k < arity; ++k) members[k] = index_from(flag, std::abs(rows[k]) / 3 + 1, atoms_);
        at_place([&] { return file_.place_of(flag); }, [&] { visit(members, rows.first(arity + 1)); });
      }
    }
  }

  bool has_site(const Members& members) const {
    return std::ranges::any_of(members, [&](int32_t atom) { return masses_[atom] == 0; });
  }

  /// The bonds and angles of an extra point only say where it lies.
  void add_bonds_and_angles() {
    const bool has_sites = std::ranges::count(masses_, 0.0) > 0;
    for_each_interaction("BONDS", 2, bond_count, [&](const Members& ends, std::span<const double> row) {
      const double length = value_in("BOND_EQUIL_VALUE", row.back());
      if (has_sites) {
        lengths_[{ends[0], ends[1]}] = length;
        lengths_[{ends[1], ends[0]}] = length;
      }
      if (has_site(ends)) return builder_.add("bond", ends, "none", {});
      builder_.add("bond", ends, "harmonic", {value_in("BOND_FORCE_CONSTANT", row.back()), length});
    });
    for_each_interaction("ANGLES", 3, angle_count, [&](const Members& members, std::span<const double> row) {
      if (has_site(members)) return;
      const double rest = value_in("ANGLE_EQUIL_VALUE", row.back());
      if (has_sites) rest_angles_[members[1]] = rest;
      // AMBER's value of pi is a little too large.
      builder_.add("angle", members, "harmonic",
                   {value_in("ANGLE_FORCE_CONSTANT", row.back()),
                    rest < 3.1416 ? std::min(degrees_of(rest), 180.0) : degrees_of(rest)});
    });
  }

  void add_torsions() {
    const auto factor = [&](const char* flag, double type, double usual) {
      const double divisor = file_.has(flag) ? value_in(flag, type) : usual;
      if (!(divisor > 0)) file_.fail(flag, "a torsion with a 1-4 pair needs a value above zero");
      return 1 / divisor;
    };
    for_each_interaction(
        "DIHEDRALS", 4, torsion_count, [&](const Members& members, std::span<const double> row) {
          const double type = row.back();
          builder_.add_wave(members, value_in("DIHEDRAL_FORCE_CONSTANT", type),
                            std::abs(value_in("DIHEDRAL_PERIODICITY", type)),
                            degrees_of(value_in("DIHEDRAL_PHASE", type)));
          // A negative sign marks a pair that is counted elsewhere, or an improper.
          if (row[2] < 0 || row[3] < 0) return;
          VdwParameters vdw = builder_.pair(type_[members[0]], type_[members[3]]);
          vdw.epsilon *= factor("SCNB_SCALE_FACTOR", type, 2);
          builder_.add_one_four_pair({members[0], members[3]}, vdw, factor("SCEE_SCALE_FACTOR", type, 1.2));
        });
  }

  void add_cmaps() {
    const std::string flag = "CMAP_INDEX";
    if (!file_.has(flag) && !file_.has("CMAP_COUNT")) return;
    if (file_.numbers(flag).size() % 6 != 0) file_.fail(flag, "each CMAP needs five atoms and a type");
    for (auto rows = file_.numbers(flag); !rows.empty(); rows = rows.subspan(6)) {
      std::vector<double> values = {value_in("CMAP_RESOLUTION", rows[5])};
      const size_t size = index_from("CMAP_RESOLUTION", values[0], 360) + 1;
      std::ranges::copy(file_.numbers(fmt::format("CMAP_PARAMETER_{:02.0f}", rows[5]), size * size),
                        std::back_inserter(values));
      const Members members =
          mapped(rows.first(5), [&](double number) { return index_from(flag, number, atoms_); });
      at_place([&] { return file_.place_of(flag); }, [&] { builder_.add("cmap", members, "grid", values); });
    }
  }

  Members bonded_to(int32_t atom, bool wants_sites) const {
    Members found;
    for (auto bond = lengths_.lower_bound({atom, 0}); bond != lengths_.end() && bond->first.first == atom;
         ++bond) {
      if ((masses_[bond->first.second] == 0) == wants_sites) found.push_back(bond->first.second);
    }
    return found;
  }

  /// The file does not say how to place an extra point, so that follows from the lengths of its water's
  /// bonds.
  void add_water_sites() {
    for (int32_t site = 0; site < std::ssize(masses_); ++site) {
      if (masses_[site] != 0) continue;
      const Members hosts = bonded_to(site, false);
      const Members hydrogens = hosts.size() == 1 ? bonded_to(hosts[0], false) : Members();
      const auto is_hydrogen = [&](int32_t atom) { return masses_[atom] <= heaviest_hydrogen; };
      const Members sites = hosts.empty() ? Members() : bonded_to(hosts[0], true);
      if (hydrogens.size() != 2 || !std::ranges::all_of(hydrogens, is_hydrogen) || sites.size() > 2)
        file_.fail("MASS", fmt::format("atom {} has no mass, and extra points are supported only in water",
                                       site + 1));
      at_place([&] { return file_.place_of("BOND_EQUIL_VALUE"); },
               [&] {
                 add_water_site({site, hosts[0], hydrogens[0], hydrogens[1]}, sites);
               });
    }
  }

  void add_water_site(const Members& members, const Members& sites) {
    const double reach = lengths_.at({members[0], members[1]});
    const double arm = lengths_.at({members[1], members[2]});
    const auto base = lengths_.find({members[2], members[3]});
    if (base == lengths_.end() && !rest_angles_.contains(members[1]))
      throw InputError("a water has neither an angle nor a bond between its hydrogens");
    const double angle =
        base != lengths_.end() ? 2 * std::asin(base->second / (2 * arm)) : rest_angles_.at(members[1]);
    const double weight = reach / (2 * arm * std::cos(angle / 2));
    if (sites.size() == 1) return builder_.add_site(members, SiteStyle::linear, {weight, weight});
    // Two lone pairs make the tetrahedral angle.
    const double back = -weight / std::sqrt(3.0);
    const double out = reach * std::sqrt(2.0 / 3) / (arm * arm * std::sin(angle));
    builder_.add_site(members, SiteStyle::out_of_plane, {back, back, members[0] == sites[0] ? out : -out});
  }

  std::string name_;
  PrmtopFile file_;
  size_t atoms_ = pointer(atom_count);
  std::span<const double> masses_ = file_.numbers("MASS", atoms_);
  TopologyBuilder builder_{Mixing::arithmetic};
  std::map<std::pair<std::string, int32_t>, int32_t> types_;
  std::vector<int32_t> type_;
  std::map<std::pair<int32_t, int32_t>, double>
      lengths_;  ///< These two are empty unless there are extra points.
  std::map<int32_t, double> rest_angles_;
};

}  // namespace

void add_prmtop_format(TopologyFormats& formats) {
  formats.push_back({.title = "AMBER",
                     .extensions = std::vector<std::string>{".prmtop", ".parm7", ".parm"},
                     .keys = std::vector<std::string>{},
                     .read = [](const TopologyRequest& request) { return PrmtopReader(request.path).read(); },
                     .expand = nullptr});
}

}  // namespace mote
