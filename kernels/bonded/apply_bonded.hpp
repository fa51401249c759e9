// Each particle computes every bonded interaction that it belongs to, so no force is scattered. A carbon can
// be in dozens of torsions, so on a GPU several lanes share them.
#pragma once

#include "kernels/core/team.hpp"
#include "kernels/forces/force_output.hpp"
#include "kernels/particles/tag_index.hpp"

namespace mote {

/// This is one particle's view of an interaction, and its share of the results so far.
template <class Real>
struct BondedShare {
  PartnerPositions partners_at;
  int32_t i, tag;
  bool with_energy, with_virial;
  Vec3<Real> force;
  EnergyVirial<Real> energy_virial;
  /// A separation that is shorter than this is the nearest image.
  Real near2 =
      static_cast<Real>(0.24 * square(std::fmin(partners_at.box.size.x,
                                                std::fmin(partners_at.box.size.y, partners_at.box.size.z))));

  MOTE_HOST_DEVICE Vec3<Real> between(Vec3d from, Vec3d to) const {
    const Vec3<Real> plain = (to - from).template as<Real>();
    return norm2(plain) < near2 ? plain : partners_at.box.shortest(to - from).template as<Real>();
  }
};

/// `Forces` has the type of an `Item`, the GPU `lanes` that share a particle's items, and add(item, share).
template <class Forces>
struct ApplyBonded {
  using Real = typename Forces::Real;
  Forces forces;
  ByTag<typename Forces::Item> items;
  std::span<const int32_t>
      tags;  ///< Only these particles are visited in each replica, or all if it is empty.
  TagIndex index_of_tag;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
#ifdef __CUDA_ARCH__
    constexpr int lanes = Forces::lanes;
#else
    constexpr int lanes = 1;
#endif
    const ParticleView& particles = output.particles;
    const int32_t k = element / lanes;
    const auto chosen = static_cast<int32_t>(tags.size());
    const int32_t replica = tags.empty() || particles.boxes.size() == 1 ? 0 : k / chosen;
    const int32_t tag = tags.empty() ? particles.entry[k] : tags[k - replica * chosen];
    const int32_t i = tags.empty() ? k : index_of_tag[replica * particles.per_replica + tag];
    BondedShare<Real> share{partners_of(i, particles, index_of_tag), i, tag, !output.energy_virials.empty(),
                            output.wants_energy_virial()};
    const auto own = items.of(tag);
    for (int32_t item = element % lanes; item < static_cast<int32_t>(own.size()); item += lanes)
      forces.add(own[item], share);
    const auto total = [](Vec3<Real> v) {
      return Vec3<Real>{sum_over_lanes<lanes>(v.x), sum_over_lanes<lanes>(v.y), sum_over_lanes<lanes>(v.z)};
    };
    const Vec3<Real> force = total(share.force);
    EnergyVirial<Real>& sums = share.energy_virial;
    if (share.with_virial)
      sums = {sum_over_lanes<lanes>(sums.energy), total(sums.diagonal), total(sums.off_diagonal)};
    if (element % lanes == 0) output.store(i, force, sums);
  }
};

// This names a kind's forces in a launches.inc.
// NOLINTBEGIN(bugprone-macro-parentheses): a template's name cannot be in parentheses.
#define MOTE_BONDED(Forces)                        \
  MOTE_FOR_EACH(heavy, ApplyBonded<Forces<float>>) \
  MOTE_FOR_EACH(heavy, ApplyBonded<Forces<double>>)
// NOLINTEND(bugprone-macro-parentheses)

}  // namespace mote
