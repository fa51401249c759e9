#pragma once

#include <bit>

#include "kernels/electrostatics/charged_pass.hpp"
#include "kernels/electrostatics/near_charges.hpp"
#include "sim/forces/electrostatics/charges.hpp"
#include "sim/forces/pair/vdw_switches.hpp"
#include "sim/forces/term/tile_sweeps.hpp"
#include "sim/parameters/pair_table.hpp"

namespace mote {

/// The listed pairs' Coulomb forces, and with them any Lennard-Jones forces.
template <class Real>
class ChargedSweep {
 public:
  ChargedSweep(const TermContext& context, const Charges& charges, const System& system,
               const PairConfig* lennard_jones)
      : device_(context.device),
        packed_positions_(context.particles),
        words_(device_, charges.on_host.size()),
        vdw_table_(device_) {
    std::vector<VdwPair<Real>> table(1);
    if (lennard_jones != nullptr) table = take_vdw(*lennard_jones, resolve_pairs(*lennard_jones, system));
    vdw_table_ = {device_, table};
    blank_.vdw_table = vdw_table_.data();

    const double unit =
        std::ldexp(1, std::ilogb(charges.census.largest) + 3 - 8 * static_cast<int>(sizeof(Word)));
    const Word types = blank_.type_mask + 1;
    std::vector<Word> words(words_.size());
    for (size_t tag = 0; tag < words.size(); ++tag) {
      const Word type = system.molecule_templates().type[tag] & blank_.type_mask;
      words[tag] = static_cast<Word>(std::llround((charges.on_host[tag] / unit - static_cast<double>(type)) /
                                                  static_cast<double>(types))) *
                       types +
                   type;
    }
    words_.upload(words);
    blank_.charge_unit2 = static_cast<Real>(square(unit));
  }

  /// Leaves `output` ready for a later pass to add to.
  void queue(const ForceRequest& request, const Screening<Real>& screening, ForceOutput<Real>& output,
             bool with_vdw, std::span<EnergyVirial<Real>> vdw_energy_virials) const {
    device_.for_each(request.abort_flag, output.particles.count(),
                     PackCharges<Real>{request.lists->order().packed_positions<Real>(request.position_buffer),
                                       output.particles.entry, words_.data(), packed_positions_.data()});
    Pass pass = blank_;
    pass.packed_positions = packed_positions_.span();
    pass.vdw_energy_virials = vdw_energy_virials;
    if (!with_vdw) pass.vdw_cutoff2 = 0;
    request.lists->sweep_with(FieldList().add(packed_positions_.data()),
                              [&](TileKinds kinds) { sweep(request, pass, screening, output, kinds); });
    output.adds = output.adds_energy_virials = true;
  }

 private:
  using Pass = ChargedPass<Real, ChargedLoop::plain>;
  using Word = typename PackCharges<Real>::Word;

  void queue_best_loop(AbortFlag abort_flag, const Pass& pass) const {
    if (pass.vdw_switch.from > 0)
      return device_.sweep(abort_flag, std::bit_cast<ChargedPass<Real, ChargedLoop::any_switch>>(pass));
    if (pass.switch2 > 0)
      return device_.sweep(abort_flag, std::bit_cast<ChargedPass<Real, ChargedLoop::switched>>(pass));
    if constexpr (std::is_same_v<Real, float>) {
      if (pass.vdw_cutoff2 == pass.screening.cutoff2 && pass.screening.is_brief())
        return device_.sweep(abort_flag, std::bit_cast<ChargedPass<Real, ChargedLoop::brief>>(pass));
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
      if (pass.vdw_cutoff2 > 0) sweep_list(list);
    }
    pass.screening = screening;
    sweep_list({1, request.lists->tables()});
  }

  std::vector<VdwPair<Real>> take_vdw(const PairConfig& config, const PairTable& table) {
    const auto types = static_cast<int32_t>(std::bit_ceil<uint32_t>(table.types));
    const double cutoff2 = square(shared_cutoff(table).value());
    blank_.type_mask = types - 1;
    blank_.vdw_cutoff2 = static_cast<Real>(cutoff2);
    blank_.shift6 = static_cast<Real>(config.shift ? std::pow(cutoff2, -3) : 0);
    if (config.has_vdw_switch()) {
      blank_.vdw_switch = vdw_switch_of<Real>(config, shared_cutoff(table).value());
    } else if (config.switch_from) {
      blank_.switch2 = static_cast<Real>(square(*config.switch_from));
      blank_.per_switch_width = static_cast<Real>(1 / (cutoff2 - square(*config.switch_from)));
    }
    std::vector<VdwPair<Real>> vdw_table(static_cast<size_t>(types) * types);
    for (int32_t a = 0; a < table.types; ++a) {
      for (int32_t b = 0; b < table.types; ++b) {
        const std::vector<double> values = table.values_at(table.index(a, b), 0);
        vdw_table[a * types + b] = {LennardJones<Real>::with(values[0], values[1])};
      }
    }
    return vdw_table;
  }

  Device& device_;
  PerParticle<PackedPosition<Real>> packed_positions_;
  Buffer<Word> words_;
  Buffer<VdwPair<Real>> vdw_table_;
  Pass blank_;
};

}  // namespace mote
