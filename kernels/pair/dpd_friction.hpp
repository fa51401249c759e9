// The drag and noise of dissipative particle dynamics (Groot & Warren 1997) depend on the velocities in
// mid-step. They are therefore kept, so that evaluating the forces again between steps gives the same bits.
#pragma once

#include "kernels/pair/near_lists.hpp"

namespace mote {

template <class Real>
struct DpdPair {
  Real gamma, range;
  Real noise;  ///< sqrt(2 gamma kT)
};

template <class Real>
struct KeptForce {
  Vec3<Real> force;
  EnergyVirial<Real> energy_virial;
};

template <class Real>
struct ApplyDpdFriction {
  NearLists<Real> near;
  const DpdPair<Real>* pairs;
  int32_t types;
  Real per_root_dt;  ///< Zero between steps.
  const RandomStream* streams;
  const Control* control;
  int32_t step_offset;
  KeptForce<Real>* kept;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE KeptForce<Real> draw(int32_t i, int32_t replica) const {
    const ParticleView& particles = output.particles;
    const RandomStream stream = streams[replica];
    const auto step = static_cast<uint64_t>(control->first_step + step_offset + stream.steps_ahead);
    const auto tag = static_cast<uint32_t>(particles.tag[i]);
    const Vec3d velocity = particles.velocity.load(i);
    KeptForce<Real> sum;
    for (int32_t slot = 0; slot < near.counts[i]; ++slot) {
      const Neighbor<Real> other = near.at(i, slot);
      const DpdPair<Real> pair = pairs[particles.type[i] * types + particles.type[other.index]];
      const Real r = std::sqrt(norm2(other.offset));
      if (!(r > 0 && r < pair.range) || other.index == i) continue;
      const auto other_tag = static_cast<uint32_t>(particles.tag[other.index]);
      const RandomWords words =
          random_pair_words(stream.seed, step, std::min(tag, other_tag), std::max(tag, other_tag));
      // Only the mean and the variance of the noise matter, so a uniform deviate serves.
      const Real deviate = (uniform<Real>(words[0]) - Real(0.5)) * Real(3.4641016151377544);
      const Vec3<Real> relative = (velocity - particles.velocity.load(other.index)).template as<Real>();
      const Real weight = 1 - r / pair.range;
      const Real closing = dot(relative, other.offset) / r;
      const Vec3<Real> force =
          other.offset * (-(pair.gamma * weight * closing + pair.noise * per_root_dt * deviate) * weight / r);
      sum.force += force;
      sum.energy_virial.add_virial(other.offset * Real(-0.5), force);
    }
    return sum;
  }

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t replica = output.particles.replica_of(i);
    KeptForce<Real>& own = kept[output.particles.data_index_of(i)];
    if (per_root_dt > 0) own = draw(i, replica);
    output.store(i, own.force, own.energy_virial);
  }
};

}  // namespace mote
