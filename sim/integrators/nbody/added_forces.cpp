#include "sim/integrators/nbody/added_forces.hpp"

#include "sim/base/vectors.hpp"
#include "sim/forces/external/external_term.hpp"
#include "sim/forces/gravity/relativity_term.hpp"
#include "sim/model/two_body_orbits.hpp"

namespace mote {

AddedForces::AddedForces(const StageContext& context, std::vector<int32_t> tags)
    : tags_(std::move(tags)),
      direction_(context.flow.direction),
      per_c2_(inverse_light_speed2(context.config.forces)),
      rates_(migration_rates(context.engine.forces_config(), context.engine.system())),
      centers_(oblate_bodies(context.config.forces, context.engine.system())),
      potentials_(external_potentials(context.config.forces, context.engine.units(), context.flow)),
      friction_(context.engine.forces_config(), context.engine.system(), context.engine.units()),
      sums_(tags_.size()) {
  const System& system = context.engine.system();
  const double constant = context.config.gravitational_constant().value();
  bodies_ = mapped(system.mass, [&](double mass) { return RelativisticBody{.gm = constant * mass}; });
  sources_ = indices_where(system.size(), [&](int32_t tag) { return system.mass[tag] > 0; });
  if (!rates_.empty()) centers_.push_back({.center = heaviest_body(system), .migration = rates_});
}

void AddedForces::add(const Coordinates& position, const Coordinates& velocity, double time,
                      Coordinates& acceleration) {
  const auto count = static_cast<int32_t>(tags_.size());
  for (int32_t place = 0; place < count; ++place) {
    bodies_[tags_[place]].at = vector_in(position, place);
    bodies_[tags_[place]].velocity = vector_in(velocity, place);
  }
  const Relativity relativity{bodies_, sources_, per_c2_};
  for (int32_t tag = 0; tag < count && per_c2_ > 0; ++tag) relativity.find_newtonian_field(tag);
  const Friction friction{potentials_, friction_.gm, friction_.rules};
  for (int32_t tag = 0; tag < count; ++tag) {
    sums_[tag] = friction.at(tag, bodies_[tag].at, bodies_[tag].velocity, time);
    if (per_c2_ > 0) sums_[tag] += relativity.correction(tag).acceleration;
  }
  for (const CentralForces& forces : centers_) {
    const RelativisticBody& center = bodies_[forces.center];
    for (int32_t tag = 0; tag < count; ++tag) {
      if (tag == forces.center) continue;
      const RelativisticBody& own = bodies_[tag];
      const CentralForces::Pair pair = forces.between(tag, own.gm, center.gm, own.at - center.at,
                                                      (own.velocity - center.velocity) * direction_);
      sums_[tag] += pair.of_body;
      sums_[forces.center] += pair.of_center;
    }
  }
  for (int32_t place = 0; place < count; ++place)
    set_vector(acceleration, place, vector_in(acceleration, place) + sums_[tags_[place]]);
}

}  // namespace mote
