#include "sim/forces/gravity/central_terms.hpp"

#include <fmt/format.h>

#include <map>

#include "sim/base/vectors.hpp"
#include "sim/forces/gravity/added_kind.hpp"
#include "sim/forces/term/term_bases.hpp"
#include "sim/model/group_members.hpp"
#include "sim/model/two_body_orbits.hpp"

namespace mote {
namespace {

struct OblatenessConfig {
  int64_t id = 1;
  double radius = 0, j2 = 0, j4 = 0;
  Vec3d pole{0, 0, 1};
};

void declare(Section& s, OblatenessConfig& c) {
  s.key("id", c.id, "The body that is oblate.").required();
  s.key("radius", c.radius, "The equatorial radius to which j2 and j4 refer.")
      .in(dim::length)
      .positive()
      .required();
  s.key("j2", c.j2, "The second zonal harmonic.").at_least(-1).at_most(1).required();
  s.key("j4", c.j4, "The fourth.").at_least(-1).at_most(1);
  s.key("pole", c.pole, "The direction of its axis, which stays fixed.");
}

struct MigrationConfig {
  std::string group = "all";
  std::optional<double> a, e, inclination;
};

void declare(Section& s, MigrationConfig& c) {
  s.key("group", c.group, "The bodies that migrate. The heaviest body never does.");
  s.key("a", c.a, "The time in which the orbit shrinks by a factor e. It is negative for one that grows.")
      .in(dim::time);
  s.key("e", c.e, "That in which the eccentricity does.").in(dim::time).positive();
  s.key("inclination", c.inclination, "That in which the inclination to the xy plane does.")
      .in(dim::time)
      .positive();
}

class CentralTerm final : public FieldTerm {
 public:
  CentralTerm(const TermContext& context, std::string name, double constant,
              std::vector<CentralForces> centers, const std::vector<MigrationRates>& rates = {})
      : FieldTerm(context, std::move(name)),
        constant_(constant),
        centers_(std::move(centers)),
        rates_(context.device, rates) {
    for (CentralForces& own : centers_) own.migration = rates_.span();
  }

  void queue(const ForceRequest& request) override {
    GravityResult result = result_for(request);
    result.share = 1;
    // Each oblate body adds its energies to those of the one before.
    if (request.energy_virials)
      device().zero(result.energy_virials.data(), result.energy_virials.size_bytes());
    result.adds_energy = true;
    for (const CentralForces& own : centers_) {
      device().reduce(
          request.abort_flag, count(),
          ApplyCentralForces{own, constant_, request.flow.direction, request.lag, request.active, result},
          reaction_.span());
      device().for_each(request.abort_flag, 1,
                        ApplyReaction{own.center, reaction_.data(), request.active, result});
    }
  }

 private:
  double constant_;
  std::vector<CentralForces> centers_;
  Buffer<MigrationRates> rates_;
  Buffer<Totals> reaction_{device(), 1};
};

class OblatenessKind final : public AddedKind<OneOrMore<OblatenessConfig>> {
 public:
  OblatenessKind() : AddedKind("oblateness", "oblateness", "The J2 and J4 of flattened bodies.") {}

  double bytes_per_particle(const MemoryQuery& /*query*/) const override { return 0; }

  void complete(ForcesConfig& forces, const ForcesConfig& /*in_effect*/, const Units& /*units*/,
                const ItemErrors& errors) const override {
    errors.add_if(!forces.gravity, "", "this needs forces.gravity");
    for (const OblatenessConfig& given : config(forces)) {
      errors.add_if(!std::isnormal(norm2(given.pole)), "", "its pole is no direction");
      errors.add_if(std::ranges::count(config(forces), given.id, &OblatenessConfig::id) > 1, "",
                    fmt::format("body {} is named twice", given.id));
    }
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    for (const OblatenessConfig& given : config(forces)) {
      const auto found = std::ranges::find(system.id, given.id);
      if (found == system.id.end() || system.mass[found - system.id.begin()] == 0)
        throw KeyError("forces.oblateness", fmt::format("no body with mass has the id {}", given.id));
    }
    return {fmt::format("{} oblate bod{}", config(forces).size(), config(forces).size() > 1 ? "ies" : "y")};
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    return std::make_unique<CentralTerm>(context, "oblateness", forces.gravity.value().constant.value(),
                                         oblate_bodies(forces, replicas.front()));
  }
};

/// A drag relative to a body that is not the orbit's centre has a false torque. Returns warnings.
std::vector<std::string> check_orbits_are_about_heaviest(const ForcesConfig& forces, const System& system) {
  const std::vector<MigrationRates> rates = migration_rates(forces, system);
  const int32_t star = heaviest_body(system);
  const auto migrates = [&](int32_t tag) { return tag != star && !rates[tag].are_zero(); };
  std::vector<TwoBodyOrbit> moons =
      two_body_orbits(system, system.state, forces.gravity.value().constant.value());
  std::erase_if(moons,
                [&](const TwoBodyOrbit& orbit) { return !migrates(orbit.body) || orbit.primary == star; });
  std::map<int32_t, int64_t> migrating_of_type;
  std::map<int32_t, int64_t> moons_of_type;
  for (const int32_t tag : indices_where(system.size(), migrates)) ++migrating_of_type[system.type[tag]];
  for (const TwoBodyOrbit& moon : moons) ++moons_of_type[system.type[moon.body]];
  std::vector<std::string> warnings;
  for (const TwoBodyOrbit& moon : moons) {
    const std::string text =
        fmt::format("body {} orbits body {}, but would migrate about body {}, which is the heaviest",
                    system.id[moon.body], system.id[moon.primary.value()], system.id[star]);
    // A few of a belt's bodies start near a planet by chance, and feel what any that came there later would.
    const int32_t type = system.type[moon.body];
    if (migrating_of_type[type] < std::max<int64_t>(100, 20 * moons_of_type[type]))
      throw InputError(text + "; leave it out of the group");
    if (warnings.empty()) warnings.push_back(text);
  }
  // The false torque goes as the square of the companion's share.
  constexpr double heaviest_companion = 0.02;
  const auto distance = [&](int32_t tag) {
    return norm(system.state.position[tag] - system.state.position[star]);
  };
  const auto is_companion = [&](int32_t tag) {
    return tag != star && system.mass[tag] > heaviest_companion * system.mass[star];
  };
  const std::vector<int32_t> companions = indices_where(system.size(), is_companion);
  if (companions.empty()) return warnings;
  const int32_t inner = std::ranges::min(companions, {}, distance);
  for (int32_t tag = 0; tag < system.size(); ++tag) {
    if (migrates(tag) && distance(tag) > distance(inner))
      throw InputError(
          fmt::format("body {} is outside the binary of bodies {} and {}, and migration is only for "
                      "orbits about one star",
                      system.id[tag], system.id[star], system.id[inner]));
  }
  return warnings;
}

class MigrationKind final : public AddedKind<OneOrMore<MigrationConfig>> {
 public:
  MigrationKind()
      : AddedKind("migration", "", "Migration and damping about the heaviest body, as in a disc of gas.") {}

  double bytes_per_particle(const MemoryQuery& /*query*/) const override { return sizeof(MigrationRates); }

  void complete(ForcesConfig& forces, const ForcesConfig& in_effect, const Units& /*units*/,
                const ItemErrors& errors) const override {
    errors.add_if(!in_effect.gravity, "", "this needs forces.gravity");
    for (const MigrationConfig& given : config(forces)) {
      errors.add_if(!given.a && !given.e && !given.inclination, "", "give a time for a, e or inclination");
      errors.add_if(given.a == 0, "", "the time for a must not be zero");
    }
  }

  TermSummary describe(const ForcesConfig& forces, const System& system,
                       const Units& /*units*/) const override {
    if (system.mass[heaviest_body(system)] == 0)
      throw KeyError("forces.migration", "this needs a central mass, but every body is massless");
    return {fmt::format("migration about body {}", system.id[heaviest_body(system)]),
            with_key("forces.migration", [&] { return check_orbits_are_about_heaviest(forces, system); })};
  }

  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const override {
    return std::make_unique<CentralTerm>(context, "", forces.gravity.value().constant.value(),
                                         std::vector{CentralForces{heaviest_body(replicas.front())}},
                                         migration_rates(forces, replicas.front()));
  }
};

}  // namespace

std::vector<CentralForces> oblate_bodies(const ForcesConfig& forces, const System& system) {
  std::vector<CentralForces> bodies;
  for (const OblatenessConfig& given : forces.term<OneOrMore<OblatenessConfig>>("oblateness")) {
    const auto found = std::ranges::find(system.id, given.id);
    if (found == system.id.end()) continue;
    const double area = square(given.radius);
    bodies.push_back({static_cast<int32_t>(found - system.id.begin()),
                      {given.j2 * area, given.j4 * area * area, given.pole * (1 / norm(given.pole))}});
  }
  return bodies;
}

std::vector<MigrationRates> migration_rates(const ForcesConfig& forces, const System& system) {
  std::vector<MigrationRates> rates;
  for (const MigrationConfig& given : forces.term<OneOrMore<MigrationConfig>>("migration")) {
    rates.resize(system.size());
    for (const int32_t tag : group_members(system, given.group)) {
      rates[tag].a += 1 / given.a.value_or(INFINITY);
      rates[tag].e += 1 / given.e.value_or(INFINITY);
      rates[tag].inclination += 1 / given.inclination.value_or(INFINITY);
    }
  }
  return rates;
}

void add_central_terms(TermKinds& kinds) {
  kinds.push_back(std::make_unique<OblatenessKind>());
  kinds.push_back(std::make_unique<MigrationKind>());
}

}  // namespace mote
