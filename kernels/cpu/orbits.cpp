#include "kernels/cpu/hot_loops.hpp"
#include "kernels/cpu/parallel.hpp"
#include "kernels/orbits/lone_team.hpp"
#include "kernels/orbits/voyage.hpp"

namespace mote::cpu {
namespace {

class SystemTeam : public LoneTeam {
 public:
  SystemTeam(const OrbitPass& pass, int32_t system) : LoneTeam(pass.particles.per_replica) {
    for (size_t body = 0; body < size(); ++body)
      masses_.at(body) = pass.constant * pass.particles.mass[pass.particle(system, body)];
  }

  double mass(size_t body) const { return masses_[body]; }

  void evaluate(const Coordinates& position, Coordinates& acceleration) const {
    for (size_t body = 0; body < size(); ++body)
      set_vector(acceleration, body, pull_on(*this, body, share(position)));
  }

 private:
  std::array<double, max_few_bodies> masses_{};
};

template <class Pilot>
void sail_systems(int threads, const OrbitPass& pass) {
  run_tasks(threads, static_cast<int32_t>(pass.voyages.size()), [&](int32_t system, int /*thread*/) {
    Voyage voyage = pass.voyages[system];
    if (voyage.state != Voyage::State::under_way) return;
    SystemTeam team(pass, system);
    Pilot pilot(pass, team, system, voyage);
    pilot.start();
    while (pilot.move()) {
    }
    pilot.finish();
    pass.voyages[system] = voyage;
  });
}

}  // namespace

void advance_orbits(int threads, const OrbitPass& pass) {
  if (pass.is_ias15) return sail_systems<Ias15Pilot<SystemTeam>>(threads, pass);
  sail_systems<WhfastPilot<SystemTeam>>(threads, pass);
}

}  // namespace mote::cpu
