// Every force term against its own energy, and the energies against closed forms.
#include <numbers>
#include <set>

#include "io/deck/sections/declarations.hpp"
#include "kernels/math/upper_triangular.hpp"
#include "sim/builders/assemble.hpp"
#include "sim/forces/term/outside_potential.hpp"
#include "sim/molecules/site_table.hpp"
#include "tests/support/potential_files.hpp"

using namespace mote;
using namespace mote::test;

namespace {

const char* const short_chains = R"(units: metal
types: {A: {mass: 1, charge: 0.2}, B: {mass: 2, charge: -0.5}}
groups: {a: {ids: [1, 2, 3]}, b: {ids: [3, 5, 6]}, c: {ids: [7, 8]}, d: {ids: [9, 10]}}
system:
  polymers: {chains: 8, beads: 8, density: 0.7, conformation: folded, angles: true,
             pattern: [{type: A, count: 2}, {type: B, count: 1}]}
)";

const std::map<std::string, std::vector<std::string>>& term_examples() {
  static const std::map<std::string, std::vector<std::string>> examples = {
      {"lj",
       {"{cutoff: 2.4, epsilon: 1, sigma: 0.9}", "{cutoff: 2.4, epsilon: 1, sigma: 0.9, force_shift: true}",
        "{cutoff: 2.4, epsilon: 1, sigma: 0.9, switch: 1.5}",
        "{cutoff: 2.4, epsilon: 1, sigma: 0.9, switch: 1.5, switch_style: charmm_force}",
        ("{cutoff: 2.4, epsilon: 1, sigma: 0.9, switch: 1.5, switch_style: gromacs_force}, coulomb: "
         "{accuracy: 1e-8}"),
        "{cutoff: 2.4, epsilon: 1, sigma: 0.9, switch: 1.5, switch_style: openmm}",
        "{cutoff: 2.1, epsilon: 1, sigma: 0.9, shift: true, method: pme, accuracy: 1e-8}"}},
      {"cmaps", {"{}"}},
      {"sites", {"{cutoff: 2.1, accuracy: 1e-8}, soft: {cutoff: 1.7, a: 30}"}},
      {"one_four_pairs", {"{}, coulomb: {cutoff: 2.1, accuracy: 1e-8}"}},
      {"topology_restraints", {"{scale: 2}"}},
      {"restraints",
       {"[{group: a, k: 5}, {group: b, k: 3, axes: [x, z], within: 0.05}]",
        "[{distance: [a, b], k: 40, at: 0.3}, {distance: [a, c], k: 30, at: -1, axes: [y], within: 0.1}]",
        "{angle: [a, b, c], k: 50, at: 100}", "{torsion: [a, b, c, d], k: 50, at: 170, within: 5}"}},
      {"wca",
       {"{coefficients: [{types: [A, A], epsilon: 1, sigma: 1.1}, {types: [B, B], epsilon: 2, sigma: 1}]}"}},
      {"mie", {"{cutoff: 2.4, epsilon: 1, sigma: 0.9, n: 10.5, m: 5}"}},
      {"morse",
       {"{cutoff: 2.4, depth: 1, alpha: 2, r0: 1.1, coefficients: [{types: [A, B], r0: 1.3, cutoff: 2}]}"}},
      {"buckingham", {"{cutoff: 2.4, A: 100, rho: 0.3, C: 1, switch: 2}"}},
      {"born", {"{cutoff: 2.4, A: 2, rho: 0.3, sigma: 1.1, C: 1, D: -0.2}"}},
      {"yukawa", {"{cutoff: 2.4, A: 2, kappa: 1.5, force_shift: true}"}},
      {"soft", {"{cutoff: 1.7, a: 3}"}},
      {"gaussian", {"{cutoff: 2.4, epsilon: 2, sigma: 0.8}"}},
      {"dpd", {"{cutoff: 1.7, a: 25, gamma: 4.5, temperature: 1}"}},
      {"table", {"{file: '@table', keyword: EVEN, coefficients: [{types: [A, B], keyword: SQUARED}]}"}},
      {"formula",
       {"{energy: 'a*erfc(s)/r + tanh(s)^2*cos(r) + log(1 + r)^b; s = r/c', cutoff: 2.4, a: 2, b: 1.3, c: "
        "1.5, switch: 1.6, coefficients: [{types: [B, B], a: -1}]}"}},
      {"eam",
       {"{file: '@fs'}", "{files: {A: '@a.eam', B: '@b.eam'}}", "{file: '@fs', elements: {A: B, B: none}}"}},
      {"sw", {"{file: '@sw'}", "{file: '@sw', elements: {B: none}}"}},
      {"tersoff", {"{file: '@tersoff'}", "{file: '@tersoff.zbl'}"}},
      {"vashishta", {"{file: '@vashishta'}", "{file: '@vashishta', elements: {A: none}}"}},
      {"zbl", {"{inner: 1.2, cutoff: 2.2, elements: {A: H, B: He}}"}},
      {"adp", {"{file: '@adp'}", "{file: '@adp', elements: {A: none}}"}},
      {"meam",
       {"{library: '@library', file: '@0.meam', library_elements: [A, B]}",
        "{library: '@library', file: '@1.meam', library_elements: [B, A]}",
        "{library: '@library', file: '@2.meam', library_elements: [A, B], elements: {A: none}}"}},
      {"python", {"{cutoff: 1.5}"}},
      {"ace",
       {"{file: '@distance.yace', elements: {A: He, B: H}}", "{file: '@zbl.yace', elements: {A: He, B: H}}",
        "{file: '@density.yace', elements: {A: H, B: none}}"}},
      {"indenter", {"{center: [0, 0, 0], radius: 2, k: 3}"}},
      {"nep", {"{file: '@nep', elements: {A: He, B: H}}", "{file: '@nep', elements: {A: H, B: none}}"}},
      {"bonds",
       {"{style: harmonic, k: 30, r0: 1}", "{style: fene, k: 3, r0: 1.9, epsilon: 1, sigma: 1.05}",
        "{style: gromos, k: 9, r0: 1}"}},
      {"angles",
       {"{style: harmonic, k: 5, theta0: 110}", "{style: cosine, k: 2}",
        "{style: charmm, k: 5, theta0: 110, k_ub: 4, r_ub: 1.7}",
        "{style: cosine/squared, k: 5, theta0: 110}",
        "{style: cosine/squared/restricted, k: 0.1, theta0: 110}"}},
      {"dihedrals",
       {"{style: opls, k1: 1, k2: -2, k3: 3, k4: 0.5}", "{style: periodic, k: 2, n: 3, d: 40}",
        "{style: harmonic, k: 2, n: 2, d: -1}",
        "{style: ryckaert_bellemans, c0: 1, c1: 2, c2: -3, c3: 1, c4: 2, c5: -1}",
        ("{style: charmm, k: 1, n: 2, d: 180, weight: 0.5}, coulomb: {accuracy: 1e-8}, lj: {cutoff: 2.4, "
         "switch: 2, epsilon: 1, sigma: 0.9}")}},
      {"impropers",
       {"{style: harmonic, k: 2, chi0: 35}", "{style: periodic, k: 2, n: 2, d: 180}",
        "{style: cvff, k: 2, n: 3, d: 1}", "{style: signed, k: 2, chi0: -35}"}},
      {"coulomb",
       {"{cutoff: 2.1, accuracy: 1e-8}",
        "{method: reaction_field, cutoff: 2.1, epsilon_rf: 20, dielectric: 2}", "{method: direct}",
        "{cutoff: 2.3, accuracy: 1e-8}",
        ("{cutoff: 2.2, accuracy: 1e-8}, special: {lj: [0, 0.3, 1], coulomb: [0.2, 1, 0.5]}, lj: {cutoff: 2, "
         "shift: true, epsilon: 1, sigma: 0.9}")}},
      {"special", {"{lj: [0, 0.3, 0.5]}, morse: {cutoff: 2.4, depth: 1, alpha: 2, r0: 1.1}"}},
      {"walls",
       {"[{axis: z, side: low, position: -0.4, epsilon: 1, sigma: 1, cutoff: 3}, {kind: lj126, axis: z, "
        "side: high, position: 5, epsilon: 1, sigma: 1, cutoff: 2}, {kind: harmonic, axis: z, side: low, "
        "position: 1, epsilon: 4, cutoff: 1}]"}},
      {"gravity", {"{G: 2e4, softening: 0.1}"}},
      {"external", {"{kind: hernquist, mass: 3, scale: 1}, gravity: {G: 2e4}"}}};
  return examples;
}

/// The chains, with a dihedral and an improper at every four beads in a row.
System with_torsions(const Deck& deck) {
  std::vector<std::string> warnings;
  System system = assemble_system(deck.config(), {}, warnings);
  system.type_softening.resize(2);
  BondedList& torsions = system.topology.dihedrals;
  torsions.type_names = {"1"};
  for (int32_t first = 0; first + 3 < system.size(); ++first) {
    if (system.molecule[first] != system.molecule[first + 3]) continue;
    torsions.type.push_back(0);
    torsions.members.insert(torsions.members.end(), {first, first + 1, first + 2, first + 3});
  }
  system.topology.impropers = torsions;
  return system;
}

/// Gives the chains what only a topology can bring for this term.
void add_topology_entries(const std::string& key, System& system) {
  const auto add = [&](const char* kind, int32_t arity, const char* style,
                       const std::vector<double>& values) -> BondedList& {
    return entry_for(system.topology.others, kind) = {
               arity, {"1"}, std::vector<int32_t>(2), {}, {{{{"1"}, style, values}}}};
  };
  Random random(9);
  std::vector<double> grid = {6};
  while (grid.size() < 37) grid.push_back(random.vector(-1, 1).x);
  if (key == "cmaps") add("cmap", 5, "grid", grid).members = {0, 1, 2, 3, 4, 10, 11, 12, 13, 14};
  if (key == "one_four_pairs")
    add("one_four_pair", 2, "one_four_pair", {0.5, 1.1, 0.8}).members = {0, 3, 10, 13};
  for (int32_t tag = 0; tag < 12 && key == "topology_restraints"; ++tag)
    system.restraints.push_back({tag, system.molecule[tag], system.state.position[tag], {1, 2, 3}, 0});
}

/// Makes the second bead of each of four chains a virtual site, each in another style.
void add_sites(System& system) {
  const std::vector<std::pair<const char*, std::vector<double>>> rules = {
      {"linear", {0.3, 0.2, -0.1}},
      {"out_of_plane", {0.3, 0.1, 0.2}},
      {"fixed_distance", {1, -0.4, 0.2, 0.8}},
      {"local_frame", {1, 0.1, 0, 0, 1, 0.3, 0.7, 0.3, 0.2}}};
  BondedList& sites = entry_for(system.topology.others, virtual_site_kind) = {5};
  for (const auto& [style, values] : rules) {
    const auto first = static_cast<int32_t>(8 * sites.size());
    sites.type.push_back(first / 8);
    sites.type_names.emplace_back(style);
    sites.coefficients.rows.push_back({{style}, style, values});
    sites.members.insert(sites.members.end(), {first + 1, first, first + 2, first + 3, first + 4});
    system.mass[first + 1] = 0;
  }
}

System strained(System system, int component, double strain) {
  UpperTriangular map = UpperTriangular::identity();
  map[component] += strain;
  Box& box = system.state.box;
  for (Vec3d& position : system.state.position) position = map * position;
  (map * UpperTriangular::edges_of(box)).become_edges_of(box);
  return system;
}

double dimer_energy(Device& device, const std::string& forces, double r, Precision precision) {
  const Deck deck = parse_deck(
      "units: lj\nsystem: {lattice: {kind: sc, cells: [1, 1, 1], constant: 1}}\nforces: " + forces);
  const System system = system_at({}, {{0, 0, 0}, {0.6 * r, 0, 0.8 * r}});
  Engine engine(device, {&system, 1}, deck.config().forces, deck.units(), {precision});
  engine.evaluate();
  return engine.measure().front().potential();
}

const std::vector<std::string>& term_keys() {
  static const std::vector<std::string> keys = [] {
    std::vector<std::string> all = deck_schema().find("properties")->find("forces")->find("properties")->keys;
    std::erase(all, "ignore");
    return all;
  }();
  return keys;
}

/// Virtual sites have no key of their own.
std::vector<std::string> term_keys_and_sites() {
  std::vector<std::string> keys = term_keys();
  // These go only with gravity, and most depend on the velocities. test_added_forces.py has them.
  for (const char* key : {"relativity", "oblateness", "migration", "friction"}) std::erase(keys, key);

  keys.emplace_back("sites");
  return keys;
}

/// Soft spheres, as a script would give them.
class SoftSpheres final : public OutsidePotential {
 public:
  void use_device(std::shared_ptr<Device> device) override { device_ = std::move(device); }

  OutsideForces evaluate(const Neighborhood& near) override {
    const size_t pairs = near.vectors.rows;
    const auto centers =
        download_array(*device_, reinterpret_cast<const int64_t*>(near.centers.bytes->data()), pairs);
    gradients_ = download_array(*device_, reinterpret_cast<const Vec3d*>(near.vectors.bytes->data()), pairs);
    energies_.assign(near.system->size(), 0);
    for (size_t pair = 0; pair < pairs; ++pair) {
      const double overlap = square(1.5) - norm2(gradients_[pair]);
      energies_[centers[pair]] += std::pow(overlap, 3);
      gradients_[pair] = gradients_[pair] * (-6 * square(overlap));
    }
    return {.energies = {energies_.data(), energies_.size()},
            .gradients = {reinterpret_cast<const double*>(gradients_.data()), 3 * pairs},
            .has_gradients = true};
  }

 private:
  std::shared_ptr<Device> device_;
  std::vector<double> energies_;
  std::vector<Vec3d> gradients_;
};

/// Shaken chains, with one term.
struct TermCase {
  TermCase(const std::string& key, const std::string& example)
      : deck(parse_deck(fmt::format("{}forces: {{{}: {}}}", short_chains, key == "sites" ? "coulomb" : key,
                                    files.with_paths(example)),
                        {fmt::format("box={}", box_for(key, example))})),
        system(with_torsions(deck)) {
    add_topology_entries(key, system);
    if (key == "sites") add_sites(system);
    start = system;
    Random random(7);
    for (Vec3d& position : system.state.position) position += random.vector(-0.12, 0.12);
  }

  /// PME with a cutoff of 2.3 stands for a slab.
  static std::string box_for(const std::string& key, const std::string& example) {
    if (example.starts_with("{cutoff: 2.3")) return "{tilt: [0.6, 0, 0], periodic: [x, y]}";
    const bool is_open = key == "gravity" || key == "external" || example == "{method: direct}";
    return fmt::format("{{tilt: [0.6, -0.5, 0.4], periodic: [{}]}}", is_open          ? ""
                                                                     : key == "walls" ? "x, y"
                                                                                      : "x, y, z");
  }

  auto evaluated(Device& device, const System& at, Precision precision = Precision::full) const {
    System placed = at;
    SiteTable(placed).place(placed.state);
    SoftSpheres spheres;
    spheres.use_device({std::shared_ptr<Device>(), &device});
    // A restraint takes its references from the system that the engine is made with.
    Engine engine(device, {has_references ? &start : &placed, 1}, deck.config().forces, deck.units(),
                  {.precision = precision, .outside_potential = &spheres});
    if (has_references) {
      Archive saved;
      Engine(device, {&placed, 1}, deck.config().forces, deck.units(), {precision}).persist(saved);
      Archive restoring = std::move(saved).reopened();
      engine.persist(restoring);
    }
    engine.evaluate();
    return std::pair(engine.measure().front(), engine.forces());
  }

  PotentialFiles files;
  Deck deck;
  System system, start;
  bool has_references = deck.resolved().find("restraints") != std::string::npos;
};

}  // namespace

DEVICE_TEST("every term gives the same forces in mixed precision as in double") {
  const std::string key = GENERATE(from_range(term_keys_and_sites()));
  REQUIRE(term_examples().contains(key));
  for (const std::string& example : term_examples().at(key)) {
    CAPTURE(key, example);
    const TermCase term(key, example);
    const std::vector<Vec3d> forces = term.evaluated(device, term.system).second;
    // A run that asks PME for more than this changes to double.
    std::string reachable = example;
    if (const size_t at = example.find("1e-8"); at != std::string::npos) reachable.replace(at, 4, "3e-6");
    CHECK(max_distance(TermCase(key, reachable).evaluated(device, term.system, Precision::mixed).second,
                       forces) < 1e-4 * root_mean_square(forces));
  }
}

DEVICE_TEST("every term's forces and virial are the derivatives of its energy") {
  const std::string key = GENERATE(from_range(term_keys_and_sites()));
  for (const std::string& example : term_examples().at(key)) {
    CAPTURE(key, example);
    const TermCase term(key, example);
    const System& system = term.system;
    const auto energy = [&](const System& at) { return term.evaluated(device, at).first.potential(); };
    const auto [totals, forces] = term.evaluated(device, system);
    const double typical = root_mean_square(forces);
    REQUIRE(typical > 0.01);

    Random random(8);
    constexpr double step = 1e-6;
    for (int trial = 0; trial < 2; ++trial) {
      std::array<System, 2> moved = {system, system};
      double slope = 0;
      for (size_t i = 0; i < forces.size(); ++i) {
        const Vec3d direction = random.vector(-1, 1);
        moved[0].state.position[i] += direction * step;
        moved[1].state.position[i] -= direction * step;
        slope -= dot(forces[i], direction);
      }
      CHECK_THAT((energy(moved[0]) - energy(moved[1])) / (2 * step), WithinAbs(slope, 2e-5 * typical));
    }
    // What stands outside the particles is not strained with them.
    for (int k = 0; k < 6 && key != "external" && !(key == "walls" && k == 2); ++k) {
      const double slope =
          (energy(strained(system, k, step)) - energy(strained(system, k, -step))) / (2 * step);
      CHECK_THAT(-slope, WithinAbs(totals.forces.virial[k], 1e-4 * typical));
    }
  }
}

DEVICE_TEST("pair potentials have their textbook energies") {
  constexpr double r = 1.05;
  const auto lj = [](double x) { return 4 * (std::pow(x, -12) - std::pow(x, -6)); };
  const double lj_force_at_2 = 24 * (2 * std::pow(2, -13) - std::pow(2, -7));
  const double switched = square(4 - r * r) * (4 + 2 * r * r - 3) / 27;
  const PotentialFiles files;
  const std::vector<std::pair<std::string, double>> cases = {
      {"wca: {epsilon: 1, sigma: 1}", lj(r) + 1},
      {"lj: {cutoff: 2, epsilon: 1, sigma: 1, force_shift: true}", lj(r) - lj(2) + (r - 2) * lj_force_at_2},
      {"lj: {cutoff: 2, epsilon: 1, sigma: 1, switch: 1}", lj(r) * switched},
      {"formula: {energy: 4*(r^-12 - 1/r**6), cutoff: 2, force_shift: true}",
       lj(r) - lj(2) + (r - 2) * lj_force_at_2},
      {"formula: {energy: 4*e*(s^2 - s); s = (d/r)^6, e: 1, d: 1, cutoff: 2, switch: 1}", lj(r) * switched},
      {"mie: {cutoff: 2, epsilon: 1, sigma: 1, n: 12, m: 6, shift: true}", lj(r) - lj(2)},
      {"mie: {cutoff: 2, epsilon: 1, sigma: 1, n: 9, m: 6}", 6.75 * (std::pow(r, -9) - std::pow(r, -6))},
      {"morse: {cutoff: 2, depth: 2, alpha: 3, r0: 1.2}", 2 * (square(1 - std::exp(-3 * (r - 1.2))) - 1)},
      {"buckingham: {cutoff: 2, A: 100, rho: 0.3, C: 2}", 100 * std::exp(-r / 0.3) - 2 / std::pow(r, 6)},
      {"born: {cutoff: 2, A: 2, rho: 0.3, sigma: 1.1, C: 1, D: -0.2}",
       2 * std::exp((1.1 - r) / 0.3) - std::pow(r, -6) - 0.2 * std::pow(r, -8)},
      {"yukawa: {cutoff: 2, A: 3, kappa: 2}", 3 * std::exp(-2 * r) / r},
      {"soft: {cutoff: 2, a: 5}", 10 * square(std::cos(std::numbers::pi * r / 4))},
      {"gaussian: {cutoff: 2, epsilon: 3, sigma: 0.5}", 3 * std::exp(-2 * r * r)},
      {"dpd: {cutoff: 2, a: 25, gamma: 1, temperature: 1}", 6.25 * square(2 - r)},
      {"table: {file: '@table', keyword: EVEN}", PotentialFiles::tabulated(r)},
      {"table: {file: '@table', keyword: SQUARED}", PotentialFiles::tabulated(r)}};
  for (const auto& [term, energy] : cases) {
    CAPTURE(term);
    CHECK_THAT(dimer_energy(device, "{" + files.with_paths(term) + "}", r, Precision::full),
               WithinAbs(energy, 1e-9));
    CHECK_THAT(dimer_energy(device, "{" + files.with_paths(term) + "}", r, Precision::mixed),
               WithinAbs(energy, 1e-5));
  }
}

DEVICE_TEST("funcfl files mix through their charges, and extrapolating past the table is warned of") {
  const PotentialFiles files;
  const Deck deck =
      parse_deck(short_chains + files.with_paths("forces: {eam: {files: {A: '@a.eam', B: '@b.eam'}}}"));
  System system = system_at({}, {{0, 0, 0}, {0.8, 0, 0}});
  system.type_names = {"A", "B"};
  system.type = {0, 1};
  const auto bump = [](double height) { return PotentialFiles::bump(height, 0.8); };
  Engine engine(device, {&system, 1}, deck.config().forces, deck.units(), {Precision::full});
  engine.evaluate();
  CHECK_THAT(engine.measure().front().potential(),
             WithinAbs(PotentialFiles::embedding(0, bump(4)) + PotentialFiles::embedding(1, bump(3)) +
                           27.2 * 0.529 * bump(1) * bump(2) / 0.8,
                       1e-9));
  CHECK(engine.warnings().empty());
  DeckRun squeezed(
      device, files.with_paths(
                  "units: metal\ntypes: {A: {mass: 1}}\nsystem: {lattice: {kind: fcc, "
                  "cells: [3, 3, 3], constant: 0.7}}\nforces: {eam: {file: '@a.eam', extrapolate: true}}"));
  REQUIRE(squeezed.engine.warnings().size() == 1);
  CHECK_THAT(squeezed.engine.warnings()[0], contains("from 0 to 19.96"));
}

DEVICE_TEST("special factors scale the nearest image of bonded pairs and nothing else") {
  const int seed = GENERATE(range(0, 8));
  CAPTURE(seed);
  Random random(seed);
  const auto factor = [&] { return random.chance(0.3) ? 0 : random.chance(0.3) ? 1 : random.between(0, 1); };
  const Vec3d factors{factor(), factor(), factor()};
  const double cutoff = random.between(1.5, 4);
  DeckRun run(
      device,
      fmt::format("units: lj\nbox: {{tilt: [0.5, 0.7, -0.3]}}\nsystem: {{polymers: {{chains: 12, beads: 10, "
                  "box: [6.5, 7, 9]}}}}\n"
                  "forces: {{soft: {{cutoff: {}, a: 1}}, bonds: {{style: harmonic, k: 50, r0: 0.9}}, "
                  "special: {{lj: [{}, {}, {}]}}}}\n"
                  "run: {{steps: 150, dt: 0.01}}\nseed: {}",
                  cutoff, factors.x, factors.y, factors.z, seed),
      {Precision::full, {.headroom = 0, .staging_bytes = seed % 2 == 0 ? std::optional<size_t>() : 0}});
  const State end = run.run();
  double energy = 0;
  for (int32_t i = 0; i < 120; ++i) {
    for (int32_t j = 0; j < i; ++j) {
      const Vec3d nearest = end.box.shortest(end.position[i] - end.position[j]);
      for (int image = 0; image < 27; ++image) {
        const double r = norm(nearest + end.box.shift({image % 3 - 1, image / 3 % 3 - 1, image / 9 - 1}));
        const bool is_special = image == 13 && i / 10 == j / 10 && i - j <= 3;
        if (r < cutoff)
          energy += (is_special ? factors[i - j - 1] : 1) * (1 + std::cos(std::numbers::pi * r / cutoff));
      }
    }
  }
  CHECK_THAT(named(run.samples.back().columns, "soft"), WithinRel(energy, 1e-12));
}

DEVICE_TEST("a blow-up names a broken bond or a wall that was passed") {
  const std::string chain =
      "units: lj\nbox: {periodic: [x, y]}\nsystem: {polymers: {chains: 1, beads: 2, box: [9, 9, 9]}}\n";
  CHECK_THROWS_WITH(
      DeckRun(device, chain + "forces: {bonds: {style: fene, k: 1, r0: 0.9, epsilon: 0, sigma: 0}}"),
      contains("particle 1 ") && contains("FENE bond to particle 2 is 0.97 long"));
  CHECK_THROWS_WITH(
      DeckRun(device,
              chain + "forces: {walls: {axis: z, side: low, position: 20, epsilon: 1, sigma: 1, cutoff: 2}}"),
      contains("beyond the wall at z = 20"));
}

DEVICE_TEST("torsions have LAMMPS's energies, with trans at 180 degrees") {
  constexpr double phi = 1.1;
  constexpr double degree = std::numbers::pi / 180;
  System system = system_at({}, {{1, 0, -0.4}, {0, 0, 0}, {0, 0, 1.5}, {std::cos(phi), std::sin(phi), 1.8}});
  system.topology.dihedrals = system.topology.impropers = {4, {"1"}, {0}, {0, 1, 2, 3}};
  const std::vector<std::pair<std::string, double>> cases = {
      {"dihedrals: {style: opls, k1: 1, k2: 2, k3: 3, k4: 4}",
       (10 + std::cos(phi) - 2 * std::cos(2 * phi) + 3 * std::cos(3 * phi) - 4 * std::cos(4 * phi)) / 2},
      {"dihedrals: {style: charmm, k: 2, n: 3, d: 40, weight: 0}", 2 * (1 + std::cos(3 * phi - 40 * degree))},
      {"dihedrals: {style: periodic, k: 2, n: 1, d: -75}", 2 * (1 + std::cos(phi + 75 * degree))},
      {"dihedrals: {style: harmonic, k: 2, n: 2, d: -1}", 2 * (1 - std::cos(2 * phi))},
      {"impropers: {style: harmonic, k: 2, chi0: 35}", 2 * square(phi - 35 * degree)},
      {"impropers: {style: periodic, k: 2, n: 2, d: 180}", 2 * (1 - std::cos(2 * phi))},
      {"impropers: {style: cvff, k: 2, n: 3, d: 1}", 2 * (1 + std::cos(3 * phi))}};
  for (const auto& [term, energy] : cases) {
    CAPTURE(term);
    const Deck deck = parse_deck(fmt::format("{}forces: {{{}}}", short_chains, term));
    Engine engine(device, {&system, 1}, deck.config().forces, deck.units(), {Precision::full});
    engine.evaluate();
    CHECK_THAT(engine.measure().front().potential(), WithinAbs(energy, 1e-12));
  }
}

TEST_CASE("every term that a deck can name is in the registry") {
  for (const std::string& key : term_keys()) {
    CAPTURE(key);
    // It only scales other terms.
    if (key == "special") continue;
    CHECK(std::ranges::any_of(term_kinds(), [&](const auto& kind) { return kind->key() == key; }));
  }
}

// Each property of a term must be given.
static_assert(!std::is_default_constructible_v<TermNeeds>);
