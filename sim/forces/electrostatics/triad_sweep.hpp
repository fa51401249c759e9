#pragma once

#include "kernels/electrostatics/triad_forces.hpp"
#include "sim/forces/electrostatics/charges.hpp"
#include "sim/forces/electrostatics/near_sweep.hpp"
#include "sim/forces/electrostatics/vdw_table.hpp"
#include "sim/neighbors/triad_lists.hpp"

namespace mote {

/// Sweeps triad lists of its own, beside the mesh and the bonded terms.
template <class Real>
class TriadSweep final : public NearSweep<Real> {
 public:
  TriadSweep(const TermContext& context, const Charges& charges, const ForcesConfig& forces,
             std::span<const System> replicas, const PairConfig* lennard_jones, double cutoff)
      : particles_(context.particles),
        vdw_(device_, replicas.front(), lennard_jones, VdwTable<Real>::Size::with_blank) {
    const System& system = replicas.front();
    const int32_t blank = vdw_.law().types - 1;
    const auto atom_of = [&](int32_t tag) {
      const bool has_vdw = vdw_.feels(system.type[tag]);
      return AtomTraits{has_vdw ? system.type[tag] : blank, charges.on_host[tag] != 0, has_vdw};
    };
    const TriadLayout layout(system, cutoff, mapped(indices_below(system.size()), atom_of), blank,
                             charged_special_pairs(forces, system));
    lists_.emplace(particles_, replicas, layout, cutoff, context.list_headroom);
    charges_ = {device_, mapped(layout.members, [&](const TriadMembers& members) {
                  Vec3<Real> own;
                  for (int atom = 0; atom < triad_atoms; ++atom)
                    own[atom] =
                        members.tags[atom] < 0 ? 0 : static_cast<Real>(charges.on_host[members.tags[atom]]);
                  return own;
                })};
    patterns_ = {
        device_, mapped(layout.patterns, [](const TriadLayout::Pattern& pattern) {
          FactorPattern<Real> own;
          std::ranges::transform(pattern, own.begin(), [](PairFactors factors) {
            return SpecialFactors<Real>{static_cast<Real>(factors.lj), static_cast<Real>(factors.coulomb)};
          });
          return own;
        })};
    packed_.emplace(device_, lists_->count());
    if (coulomb_in(forces)->method == CoulombMethod::pme) mesh_sequence_ = {device_, first_mesh_sequence()};
  }

  TriadLists* triad_lists() override { return &*lists_; }
  std::span<const int32_t> mesh_sequence() const override { return mesh_sequence_.span(); }

  void queue_ahead(const ForceRequest& request, const NearRequest<Real>& near) const override {
    const PairYield yield = !near.output.energy_virials.empty() ? PairYield::everything
                            : near.output.stress.with_virial    ? PairYield::virial
                                                                : PairYield::forces;
    device_.overlap(Urgency::low, [&] {
      lists_->queue_update(request.abort_flag, request.dt, charges_.data(), packed_->view());
      const Activity activity(device_, "forces.coulomb");
      device_.for_each(request.abort_flag, lists_->count(),
                       TriadPairs<Real>{lists_->tables(), packed_->view(), near.screening,
                                        near.with_vdw ? vdw_.law() : vdw_.no_law(), patterns_.data(), yield,
                                        forces_.data(), energy_virials_.data()});
    });
  }

  void queue(const ForceRequest& request, const NearRequest<Real>& near) const override {
    device_.join();
    device_.for_each(request.abort_flag, particles_.count(),
                     AddTriadForces<Real>{lists_->tables(), forces_.data(), energy_virials_.data(),
                                          near.mesh != nullptr ? near.mesh->results() : MeshResults<Real>{},
                                          mesh_sequence_.data(), near.vdw_energy_virials, near.output});
  }

 private:
  std::vector<int32_t> first_mesh_sequence() const {
    std::vector<int32_t> sequence(static_cast<size_t>(lists_->count()) * triad_atoms, -1);
    for (int32_t replica = 0; replica < particles_.replicas(); ++replica) {
      int32_t* const own = &sequence[sequence.size() / particles_.replicas() * replica];
      std::iota(own, own + particles_.per_replica(), replica * particles_.per_replica());
    }
    return sequence;
  }

  const Particles& particles_;
  Device& device_ = particles_.device();
  VdwTable<Real> vdw_;
  std::optional<TriadLists> lists_;
  std::optional<TriadPositionArrays<Real>> packed_;
  Buffer<Vec3<Real>> charges_{device_};
  Buffer<FactorPattern<Real>> patterns_{device_};
  Buffer<int32_t> mesh_sequence_{device_};
  PerParticle<PairForce<Real>> forces_{particles_};
  PerParticle<EnergyVirial<Real>> energy_virials_{particles_};
};

}  // namespace mote
