#pragma once

#include <bit>

#include "kernels/electrostatics/charged_pass.hpp"
#include "kernels/electrostatics/near_charges.hpp"
#include "sim/forces/electrostatics/charges.hpp"
#include "sim/forces/electrostatics/near_sweep.hpp"
#include "sim/forces/electrostatics/vdw_table.hpp"
#include "sim/forces/term/tile_sweeps.hpp"

namespace mote {

/// Adds the corrections of the special pairs, and each charge's energy with itself.
template <class Real>
void queue_corrections(const Particles& particles, const Charges& charges, AbortFlag abort_flag,
                       const Screening<Real>& screening, ForceOutput<Real> output) {
  output.adds = output.adds_energy_virials = true;
  particles.device().for_each(abort_flag, particles.count(),
                              CorrectCharges<Real>{charges.partners.view(), particles.index_of_tag(),
                                                   charges.by_tag.data(), screening, output});
}

/// Sweeps the engine's tile lists.
template <class Real>
class ChargedSweep final : public NearSweep<Real> {
 public:
  ChargedSweep(const TermContext& context, const Charges& charges, const System& system,
               const PairConfig* lennard_jones)
      : device_(context.device),
        particles_(context.particles),
        charges_(charges),
        packed_positions_(context.particles),
        words_(device_, charges.on_host.size()),
        vdw_(device_, system, lennard_jones, VdwTable<Real>::Size::power_of_two) {
    const double unit =
        std::ldexp(1, std::ilogb(charges.census.largest) + 3 - 8 * static_cast<int>(sizeof(Word)));
    const Word types = vdw_.law().types;
    std::vector<Word> words(words_.size());
    for (size_t tag = 0; tag < words.size(); ++tag) {
      const Word type = system.molecule_templates().type[tag] & (types - 1);
      words[tag] = static_cast<Word>(std::llround((charges.on_host[tag] / unit - static_cast<double>(type)) /
                                                  static_cast<double>(types))) *
                       types +
                   type;
    }
    words_.upload(words);
    charge_unit2_ = static_cast<Real>(square(unit));
  }

  void queue(const ForceRequest& request, const NearRequest<Real>& near) const override {
    device_.for_each(request.abort_flag, particles_.count(),
                     PackCharges<Real>{request.lists->order().packed_positions<Real>(request.position_buffer),
                                       particles_.view().entry, words_.data(), packed_positions_.data()});
    Pass pass;
    pass.packed_positions = packed_positions_.span();
    pass.charge_unit2 = charge_unit2_;
    pass.vdw = near.with_vdw ? vdw_.law() : vdw_.no_law();
    pass.vdw_energy_virials = near.vdw_energy_virials;
    ForceOutput<Real> output = near.output;
    output.stress.with_motion = false;
    request.lists->sweep_with(FieldList().add(packed_positions_.data()),
                              [&](TileKinds kinds) { sweep(request, pass, near.screening, output, kinds); });
    queue_corrections(particles_, charges_, request.abort_flag, near.screening,
                      near.mesh != nullptr ? output : near.output);
    if (near.mesh == nullptr) return;
    const Activity activity(device_, mesh_activity);
    device_.join();
    output = near.output;
    output.adds = output.adds_energy_virials = true;
    near.mesh->queue_forces(request.abort_flag, output);
  }

 private:
  using Pass = ChargedPass<Real, VdwEnding::energy_switch>;
  using Word = typename PackCharges<Real>::Word;

  void queue_best_loop(AbortFlag abort_flag, const Pass& pass) const {
    const VdwEnding ending = pass.vdw.quickest_ending(pass.screening);
    if (ending == VdwEnding::force_switch || ending == VdwEnding::any_switch)
      return device_.sweep(abort_flag, std::bit_cast<ChargedPass<Real, VdwEnding::any_switch>>(pass));
    if constexpr (std::is_same_v<Real, float>) {
      if (ending == VdwEnding::cut)
        return device_.sweep(abort_flag, std::bit_cast<ChargedPass<Real, VdwEnding::cut>>(pass));
    }
    device_.sweep(abort_flag, pass);
  }

  void sweep(const ForceRequest& request, Pass pass, const Screening<Real>& screening,
             ForceOutput<Real> output, TileKinds kinds) const {
    const auto sweep_list = [&](const ScaledList& list) {
      pass.tables = list.tables;
      pass.tables.swept = kinds;
      pass.output = output;
      pass.output.acceleration_unit *= list.factor;
      pass.output.weight = static_cast<Real>(list.factor);
      queue_best_loop(request.abort_flag, pass);
      output.adds = output.adds_energy_virials = true;
    };
    // The charges of scaled pairs have factors of their own, and are left to CorrectCharges.
    for (const ScaledList& list : request.lists->scaled_lists()) {
      if (pass.vdw.cutoff2 > 0) sweep_list(list);
    }
    pass.screening = screening;
    sweep_list({1, request.lists->tables()});
  }

  Device& device_;
  const Particles& particles_;
  const Charges& charges_;
  PerParticle<PackedPosition<Real>> packed_positions_;
  Buffer<Word> words_;
  VdwTable<Real> vdw_;
  Real charge_unit2_;
};

}  // namespace mote
