#include "sim/engine/heat_current.hpp"

#include <fmt/format.h>

#include "sim/base/vectors.hpp"

namespace mote {

HeatCurrent::HeatCurrent(const Engine& engine)
    : engine_(engine),
      gathered_(engine.particles()),
      scattered_(engine.particles(), engine.scatters_heat_shares() ? 1 : 0),
      motion_(engine.device(), engine.particles().replicas()),
      sums_(engine.device(), engine.system().type_names.size() * engine.particles().replicas()) {
  const std::vector<int64_t> counts = engine.system().type_counts();
  types_ = indices_where(counts.size(), [&](int32_t type) { return counts[type] > 0; });
}

HeatTensors HeatCurrent::queue_tensors(AbortFlag abort_flag, double kick_duration) const {
  const Particles& particles = engine_.particles();
  const HeatShares shares{gathered_.span().first(particles.count()), scattered_.span()};
  engine_.device().for_each(abort_flag, particles.count(), ClearHeatShares{shares});
  engine_.queue_heat_shares(abort_flag, shares);
  particles.reduce(abort_flag, SumMomentumAndMass{particles.view()}, motion_.span());
  return {particles.view(), shares, motion_.data(), engine_.units().mv2_to_energy, kick_duration};
}

std::span<Totals> HeatCurrent::sums_of(int32_t type) const {
  const size_t replicas = engine_.particles().replicas();
  return sums_.span().subspan(type * replicas, replicas);
}

std::vector<Vec3d> HeatCurrent::measure() const {
  const HeatTensors tensors = queue_tensors({}, 0);
  for (const int32_t type : types_)
    engine_.particles().reduce({}, SumHeatCurrent{tensors, type, engine_.system().dimensions == 2},
                               sums_of(type));
  const std::vector<Totals> sums = sums_.download();
  std::vector<Vec3d> currents(engine_.particles().replicas());
  for (size_t replica = 0; replica < currents.size(); ++replica) {
    for (const int32_t type : types_) {
      const Totals& own = sums[type * currents.size() + replica];
      const double enthalpy = own[6] / (engine_.system().dimensions * own[7]);
      currents[replica] += Vec3d{own[0], own[1], own[2]} - Vec3d{own[3], own[4], own[5]} * enthalpy;
    }
  }
  return currents;
}

void HeatCurrent::queue_drive(AbortFlag abort_flag, Vec3d drive, double dt) const {
  const Activity activity(engine_.device(), "heat_drive");
  const HeatTensors tensors = queue_tensors(abort_flag, dt / 2);
  for (const int32_t type : types_)
    engine_.particles().reduce(abort_flag, SumHeatDrive{tensors, type, drive}, sums_of(type));
  engine_.device().for_each(abort_flag, engine_.particles().count(),
                            ApplyHeatDrive{tensors, drive, sums_.data(), dt});
}

std::string obstacle_to_heat_current(const ForcesConfig& forces, const System& system) {
  if (system.has_rigid_parts()) return "the heat current is not supported with constraints or virtual sites";
  if (forces.has_friction()) return "the heat current is not supported with dpd's temperature";
  for (const TermKind* kind : kinds_in(forces)) {
    if (!kind->has_heat_current() && kind->acts_on(system))
      return fmt::format(
          "the heat current is not supported with {}; it is with pair terms, many-body terms and bonds",
          kind->key());
  }
  return "";
}

}  // namespace mote
