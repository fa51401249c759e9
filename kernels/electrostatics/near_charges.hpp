// These are the per-particle Coulomb operations, apart from the mesh's. Charges are stored by tag, times the
// square root of Coulomb's constant.
#pragma once

#include "kernels/electrostatics/screening.hpp"
#include "kernels/forces/force_output.hpp"
#include "kernels/neighbors/packed_position.hpp"
#include "kernels/pair/smooth_dispersion.hpp"
#include "kernels/particles/tag_index.hpp"

namespace mote {

/// Copies the packed positions for ChargedPass.
template <class Real>
struct PackCharges {
  using Word = decltype(PackedPosition<Real>::type);
  std::span<const PackedPosition<Real>> packed_positions;
  const int32_t* entries;
  const Word* word_of_tag;
  PackedPosition<Real>* charged;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    charged[i] = {packed_positions[i].at, word_of_tag[entries[i]]};
  }
};

/// The Coulomb interaction with this bonded neighbour is excluded or scaled, and so needs a correction.
struct alignas(16) SpecialCharge {
  int32_t tag;
  bool is_listed;  ///< Whether the pair sweep has counted it in full.
  double factor;
};

/// Subtracts (1 - factor) q q / r for each special pair, and each charge's self-energy.
template <class Real>
struct CorrectCharges {
  ByTag<SpecialCharge> partners;
  TagIndex index_of_tag;
  const double* charge_of_tag;
  Screening<Real> screening;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const PartnerPositions partners_at = partners_of(i, output.particles, index_of_tag);
    const int32_t tag = output.particles.entry[i];
    const Vec3d own = partners_at.position.load(i);
    const auto charge = static_cast<Real>(charge_of_tag[tag]);
    Vec3<Real> force;
    EnergyVirial<Real> energy_virial{-charge * charge * screening.at(0).energy / 2};
    for (const SpecialCharge partner : partners.of(tag)) {
      const Vec3<Real> d = partners_at.box.shortest(own - partners_at.of(partner.tag)).template as<Real>();
      const Real r2 = norm2(d);
      const bool was_skipped = !partner.is_listed && r2 < screening.cutoff2;
      const auto factor = static_cast<Real>(partner.factor);
      const Real bare = was_skipped              ? factor
                        : r2 < screening.cutoff2 ? factor - 1
                                                 : screening.share_beyond(factor);
      const Real inverse = bare == 0 ? 0 : 1 / std::sqrt(r2);
      const PairResult<Real> screened = was_skipped ? screening.at(r2) : PairResult<Real>{};
      const Real product = charge * static_cast<Real>(charge_of_tag[partner.tag]);
      const Vec3<Real> push = d * (product * (bare * inverse * inverse * inverse - screened.force_over_r));
      force += push;
      energy_virial.energy += product * (bare * inverse - screened.energy) / 2;
      energy_virial.add_virial(d * static_cast<Real>(0.5), push);
    }
    output.store(i, force, energy_virial);
  }
};

/// Sums Coulomb's law directly over every pair of an open system.
template <class Real>
struct SumAllCharges {
  const double* charge_of_tag;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const ParticleView& particles = output.particles;
    const int32_t first = particles.replica_of(i) * particles.per_replica;
    const Vec3d own = particles.position.load(i);
    const double charge = charge_of_tag[particles.tag[i]];
    Vec3d force;
    EnergyVirial<double> energy_virial;
    for (int32_t j = first; charge != 0 && j < first + particles.per_replica; ++j) {
      const double product = charge * charge_of_tag[particles.tag[j]];
      if (j == i || product == 0) continue;
      const Vec3d d = own - particles.position.load(j);
      const double inverse = reciprocal_sqrt(norm2(d));
      const Vec3d push = d * (product * inverse * inverse * inverse);
      force += push;
      if (!output.wants_energy_virial()) continue;
      energy_virial.energy += product * inverse / 2;
      energy_virial.add_virial(d * 0.5, push);
    }
    output.store(i, force.as<Real>(), energy_virial.as<Real>());
  }
};

/// Takes LJ-PME's mesh away from each special pair, as far as the sweep has not, and from each particle
/// itself.
template <class Real>
struct CorrectDispersion {
  ByTag<SpecialCharge> partners;
  TagIndex index_of_tag;
  const double* root_of_tag;  ///< The square root of each particle's own coefficient of r^-6.
  double beta2;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const PartnerPositions partners_at = partners_of(i, output.particles, index_of_tag);
    const int32_t tag = output.particles.entry[i];
    const double own = root_of_tag[tag] * beta2 * beta2 * beta2;
    Vec3<Real> force;
    EnergyVirial<Real> energy_virial{static_cast<Real>(own * root_of_tag[tag] / 12)};
    for (const SpecialCharge partner : partners.of(tag)) {
      const Vec3<Real> d =
          partners_at.box.shortest(partners_at.position.load(i) - partners_at.of(partner.tag))
              .template as<Real>();
      const PairResult<Real> pair =
          SmoothDispersion<Real>{static_cast<Real>(own * root_of_tag[partner.tag] * (1 - partner.factor)),
                                 static_cast<Real>(beta2)}(norm2(d));
      force = scale_add(pair.force_over_r, d, force);
      energy_virial.energy += pair.energy / 2;
      energy_virial.add_virial(d, d * (pair.force_over_r / 2));
    }
    output.store(i, force, energy_virial);
  }
};

}  // namespace mote
