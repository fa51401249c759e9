#include "sim/integrators/md/starting_velocities.hpp"

#include "kernels/ensembles/stage_operations.hpp"
#include "kernels/particles/reductions.hpp"
#include "sim/base/vectors.hpp"
#include "sim/engine/stage_rules.hpp"

namespace mote {
namespace {

void thermalize_all(Engine& engine, const std::vector<Bath>& baths, const std::vector<Vec3d>& drifts,
                    int64_t step) {
  const Buffer<Bath> on_device(engine.device(), baths);
  const Buffer<Vec3d> drifts_on_device(engine.device(), drifts);
  engine.device().for_each({}, engine.particles().held(),
                           ThermalizeAll{engine.particles().view(), engine.motion().rules(), on_device.data(),
                                         drifts_on_device.data(), step});
}

}  // namespace

void remove_momentum(Engine& engine, const std::vector<bool>& from_replica) {
  const Buffer<Totals> sums(engine.device(), from_replica.size());
  engine.particles().reduce({}, SumMotion{engine.particles().view()}, sums.span());
  const std::vector<Totals> motion = sums.download();
  std::vector<Vec3d> drifts(motion.size());
  for (int32_t replica = 0; replica < std::ssize(motion); ++replica) {
    if (!from_replica[replica]) continue;
    const System& system = engine.system(replica);
    drifts[replica] = Vec3d{motion[replica][1], motion[replica][2], motion[replica][3]} *
                      (1 / system.id_range.allreduce_exact_sum(system.mass));
  }
  thermalize_all(engine, std::vector<Bath>(drifts.size()), drifts, 0);
}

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

  thermalize_all(engine, baths, std::vector<Vec3d>(kt.size()), step);
  if (!engine.motion().drives())
    remove_momentum(engine, mapped(baths, [](const Bath& bath) { return bath.retained == 0; }));
}

void recoil(Engine& engine, const RecoilConfig& config) {
  const Buffer<std::uint8_t> is_member(engine.device(), recoiling_particles(config, engine.system()));
  engine.device().for_each(
      {}, engine.particles().count(),
      Recoil{engine.particles().view(), is_member.data(), config.direction * (1 / norm(config.direction)),
             2 * config.energy / engine.units().mv2_to_energy});
}

}  // namespace mote
