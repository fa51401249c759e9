#include "kernels/cpu/runtime/hot_loops.hpp"
#include "kernels/cpu/runtime/parallel.hpp"
#include "kernels/orbits/orbit_pass.hpp"
#include "kernels/orbits/single_thread.hpp"

namespace mote::cpu {
namespace {

class SystemThread : public SingleThread {
 public:
  SystemThread(const OrbitPass& pass, int32_t system) : SingleThread(pass.particles.per_replica) {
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

template <class Method>
void advance_systems(int threads, const OrbitPass& pass) {
  run_tasks(threads, static_cast<int32_t>(pass.system_states.size()), [&](int32_t system, int /*thread*/) {
    SystemState system_state = pass.system_states[system];
    if (system_state.state != SystemState::State::under_way) return;
    SystemThread group(pass, system);
    Method method(pass, group, system, system_state);
    method.start();
    while (method.move()) {
    }
    method.finish();
    pass.system_states[system] = system_state;
  });
}

}  // namespace

void advance_orbits(int threads, const OrbitPass& pass) {
  const auto plain = pass.is_ias15 ? advance_systems<Ias15Method<SystemThread, false>>
                                   : advance_systems<WhfastMethod<SystemThread, false>>;
  const auto with_megno = pass.is_ias15 ? advance_systems<Ias15Method<SystemThread, true>>
                                        : advance_systems<WhfastMethod<SystemThread, true>>;
  (pass.first_tangent_array > 0 ? with_megno : plain)(threads, pass);
}

}  // namespace mote::cpu
