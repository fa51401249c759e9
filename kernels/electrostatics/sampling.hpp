// These operations measure an Ewald sum's error on a sample of the charges.
#pragma once

#include "kernels/electrostatics/near_charges.hpp"
#include "kernels/math/upper_triangular.hpp"

namespace mote {

struct SampledCharge {
  int32_t tag, entry;

  /// Each replica has the whole sample. Returns the replica, and the charge with its tag among all replicas.
  MOTE_HOST_DEVICE static std::pair<int32_t, SampledCharge> at(int32_t k,
                                                               std::span<const SampledCharge> sample,
                                                               const ParticleView& particles) {
    const int32_t replica = k / static_cast<int32_t>(sample.size());
    const SampledCharge own = sample[k % sample.size()];
    return {replica, {replica * particles.per_replica + own.tag, own.entry}};
  }
};

/// Sums the real-space part of an Ewald sum for a sample of the charges, with no list and the library's erfc.
/// Each element takes one of `shares` interleaved sets of particles, for one sampled charge of one replica.
struct SampleEwald {
  int32_t shares;
  ParticleView particles;
  std::span<const SampledCharge> sample;
  const Vec3d* sample_positions;
  TagIndex index_of_tag;
  const double* charge_of_tag;
  ByTag<SpecialCharge> partners;
  double alpha, cutoff;  ///< Under half the least width of any box that counts.
  Vec3d* forces;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    const auto [replica, charge] = SampledCharge::at(element / shares, sample, particles);
    const int32_t tag = charge.entry;
    const int32_t i = index_of_tag[charge.tag];
    const Box box = particles.boxes[replica];
    const int32_t count = particles.count() / static_cast<int32_t>(particles.boxes.size());
    const UpperTriangular to_edges = UpperTriangular::edges_of(box).inverse();
    const Vec3d own = sample_positions[element / shares];
    Vec3d field;
    for (int32_t j = replica * count + element % shares; j < (replica + 1) * count; j += shares) {
      Vec3d edges = to_edges * (own - particles.position.load(j));
      MOTE_UNROLL
      for (int axis = 0; axis < 3; ++axis) edges[axis] -= box.periodic(axis) ? std::rint(edges[axis]) : 0;
      const Vec3d d = box.along_edges(edges);
      if (j == i || norm2(d) >= cutoff * cutoff) continue;
      const double x = alpha * norm(d);
      const double left = std::erfc(x) + 2 / std::sqrt(half_turn) * x * std::exp(-x * x);
      field += d * (charge_of_tag[particles.entry[j]] * left / (norm2(d) * norm(d)));
    }
    for (const SpecialCharge partner :
         partners.of(tag).first(element % shares == 0 && particles.owns(i) ? partners.of(tag).size() : 0)) {
      const Vec3d d = box.shortest(own - partners_of(i, particles, index_of_tag).of(partner.tag));
      field += d * (charge_of_tag[partner.tag] * (partner.factor - 1) / (norm2(d) * norm(d)));
    }
    forces[element] = field * charge_of_tag[tag];
  }
};

/// Gathers the sample's positions, or mass times acceleration. A particle that another rank owns gives zero.
struct PickSample {
  ParticleView particles;
  std::span<const SampledCharge> sample;
  TagIndex index_of_tag;
  bool picks_forces;
  Vec3d* picked;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    const int32_t i = index_of_tag[SampledCharge::at(k, sample, particles).second.tag];
    picked[k] = !particles.owns(i) ? Vec3d{}
                : picks_forces     ? particles.acceleration.load(i) * particles.mass[i]
                                   : particles.position.load(i);
  }
};

/// Adds each sampled charge's shares to its force.
struct AddShares {
  int32_t shares;
  const Vec3d* parts;
  Vec3d* forces;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    Vec3d sum = forces[k];
    for (int32_t share = 0; share < shares; ++share) sum += parts[k * shares + share];
    forces[k] = sum;
  }
};

}  // namespace mote
