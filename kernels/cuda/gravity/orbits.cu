// A lane holds one body in its registers, and a warp as many whole systems as fit. Ten thousand threads, one
// to a system, would leave most of a large GPU waiting for the latency of each operation.
#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/orbits/orbit_pass.hpp"

namespace mote::gpu {
namespace {

static_assert(max_few_bodies <= warp_size);

/// The lanes of a warp exchange their values through this shared memory.
struct SharedBodies {
  double vectors[4][3][warp_size];
  double scalars[warp_size];
  double masses[warp_size];
};

class LaneGroup {
 public:
  using Coordinates = std::array<double, 3>;

  struct Shared {
    const double* first;
    __device__ Vec3d operator()(size_t body) const {
      return {first[body], first[warp_size + body], first[2 * warp_size + body]};
    }
  };

  __device__ LaneGroup(SharedBodies& shared, int32_t bodies)
      : shared_(shared),
        bodies_(bodies),
        body_(threadIdx.x % bodies),
        first_(threadIdx.x - body_),
        lanes_((whole_warp >> (warp_size - bodies)) << first_) {}

  __device__ uint32_t size() const { return bodies_; }
  __device__ static constexpr size_t owned() { return 1; }
  __device__ uint32_t body_at(size_t /*local*/) const { return body_; }
  __device__ static Coordinates zeros() { return {}; }
  __device__ double mass(size_t body) const { return shared_.masses[first_ + body]; }

  __device__ Shared share(const Coordinates& values, int slot = 0) const {
    __syncwarp(lanes_);
    for (int axis = 0; axis < 3; ++axis) shared_.vectors[slot][axis][threadIdx.x] = values[axis];
    __syncwarp(lanes_);
    return {&shared_.vectors[slot][0][first_]};
  }

  __device__ void set(Coordinates& values, size_t body, Vec3d value) const {
    if (body == body_) set_vector(values, 0, value);
  }

  __device__ double largest(double value) const {
    __syncwarp(lanes_);
    shared_.scalars[threadIdx.x] = value;
    __syncwarp(lanes_);
    for (uint32_t body = 0; body < bodies_; ++body) value = fmax(value, shared_.scalars[first_ + body]);
    return value;
  }

  __device__ bool any(bool holds) const { return __any_sync(lanes_, holds); }

  __device__ void evaluate(const Coordinates& position, Coordinates& acceleration) const {
    set_vector(acceleration, 0, pull_on(*this, body_, share(position)));
  }

 private:
  SharedBodies& shared_;
  uint32_t bodies_, body_, first_, lanes_;
};

template <class Method, int Warps>
__global__ void __launch_bounds__(warp_size, Warps) advance_systems(const __grid_constant__ OrbitPass pass) {
  __shared__ SharedBodies shared;
  const int32_t bodies = pass.particles.per_replica;
  const int32_t per_warp = warp_size / bodies;
  const int32_t place = threadIdx.x / bodies;
  const int32_t system = blockIdx.x * per_warp + place;
  const bool is_active = place < per_warp && system < static_cast<int32_t>(pass.system_states.size()) &&
                         pass.system_states[system].state == SystemState::State::under_way;
  const unsigned active_lanes = __ballot_sync(whole_warp, is_active);
  if (!is_active) return;
  LaneGroup group(shared, bodies);
  shared.masses[threadIdx.x] = pass.constant * pass.particles.mass[pass.particle(system, group.body_at(0))];
  SystemState system_state = pass.system_states[system];
  __syncwarp(active_lanes);
  Method method(pass, group, system, system_state);
  method.start();
  // The vote brings the thread groups back together after each move, however they parted within it.
  for (bool goes_on = true; __any_sync(active_lanes, goes_on);) {
    if (goes_on) goes_on = method.move();
  }
  method.finish();
  if (group.body_at(0) == 0) pass.system_states[system] = system_state;
}

}  // namespace

void advance_orbits(const Queue& queue, const OrbitPass& pass) {
  const auto warps = divide_up<unsigned>(pass.system_states.size(), warp_size / pass.particles.per_replica);
  const auto plain = pass.is_ias15 ? advance_systems<Ias15Method<LaneGroup, false>, 8>
                                   : advance_systems<WhfastMethod<LaneGroup, false>, 16>;
  const auto with_megno = pass.is_ias15 ? advance_systems<Ias15Method<LaneGroup, true>, 8>
                                        : advance_systems<WhfastMethod<LaneGroup, true>, 8>;
  launch(queue, "stepping planetary systems", pass.first_tangent_array > 0 ? with_megno : plain,
         {warps, warp_size}, pass);
}

}  // namespace mote::gpu
