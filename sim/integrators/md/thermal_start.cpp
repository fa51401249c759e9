#include "sim/integrators/md/thermal_start.hpp"

#include "kernels/ensembles/stage_operations.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

void thermalize_if_at_rest(Engine& engine, std::span<const double> kt, double degrees, double driven_kinetic,
                           int64_t step) {
  constexpr double at_rest = 1e-6;
  const std::vector<double> kinetic = engine.kinetic_energies();
  std::vector<Bath> baths(kt.size());
  bool is_any_at_rest = false;
  for (int32_t replica = 0; replica < std::ssize(kt); ++replica) {
    if (2 * (kinetic[replica] - driven_kinetic) >= at_rest * degrees * kt[replica]) continue;
    baths[replica] = {engine.stream(replica), 0, kt[replica] / engine.units().mv2_to_energy,
                      engine.system().dimensions == 2};
    is_any_at_rest = true;
  }
  if (!is_any_at_rest) return;

  const Particles& particles = engine.particles();
  std::vector<Vec3d> drifts(kt.size());
  const auto apply = [&](const std::vector<Bath>& own_baths) {
    const Buffer<Bath> on_device(engine.device(), own_baths);
    const Buffer<Vec3d> drifts_on_device(engine.device(), drifts);
    engine.device().for_each({}, particles.held(),
                             ThermalizeAll{particles.view(), engine.motion().rules(), on_device.data(),
                                           drifts_on_device.data(), step});
  };
  apply(baths);
  if (engine.motion().drives()) return;
  const Buffer<Totals> sums(engine.device(), kt.size());
  particles.reduce({}, SumMotion{particles.view()}, sums.span());
  const std::vector<Totals> motion = sums.download();
  for (int32_t replica = 0; replica < std::ssize(kt); ++replica) {
    if (baths[replica].retained != 0) continue;
    const System& system = engine.system(replica);
    const double mass =
        system.id_range.allreduce_exact_sum(system.mass.size(), [&](size_t tag) { return system.mass[tag]; });
    drifts[replica] = Vec3d{motion[replica][1], motion[replica][2], motion[replica][3]} * (1 / mass);
  }
  apply(std::vector<Bath>(kt.size()));
}

}  // namespace mote
