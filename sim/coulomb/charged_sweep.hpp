#pragma once

#include <bit>

#include "kernels/coulomb/registry.hpp"
#include "sim/coulomb/charges.hpp"
#include "sim/forces/pair_table.hpp"
#include "sim/forces/tile_sweeps.hpp"

namespace mote {

/// The cutoff that all of a Lennard-Jones table's cores share, if they do.
inline std::optional<double> shared_cutoff(const PairTable& table) {
  std::optional<double> shared;
  for (size_t pair = 0; pair < table.pairs.size(); ++pair) {
    const double cutoff = table.pairs[pair].cutoff;
    if (cutoff == 0 || table.values_of(pair)[0].from == 0) continue;
    if (cutoff != shared.value_or(cutoff)) return std::nullopt;
    shared = cutoff;
  }
  return shared;
}

/// The listed pairs' Coulomb forces, and with them any Lennard-Jones forces.
template <class Real>
class ChargedSweep {
 public:
  ChargedSweep(const TermContext& context, const Charges& charges, const System& system,
               const PairConfig* cores)
      : device_(context.device),
        sites_(context.particles),
        words_(device_, charges.on_host.size()),
        cores_(device_) {
    std::vector<Core<Real>> table(1);
    if (cores != nullptr) table = take_cores(*cores, resolve_pairs(*cores, system));
    cores_ = {device_, table};
    blank_.cores = cores_.data();

    const double unit =
        std::ldexp(1, std::ilogb(charges.census.largest) + 3 - 8 * static_cast<int>(sizeof(Word)));
    const Word types = blank_.type_mask + 1;
    std::vector<Word> words(words_.size());
    for (size_t tag = 0; tag < words.size(); ++tag) {
      const Word type = system.catalogue().type[tag] & blank_.type_mask;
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
             bool with_cores, std::span<Tally<Real>> vdw_tallies) const {
    device_.apply_to_charges(request.gate, output.particles.count(),
                             ChargeSites<Real>{request.lists->order().sites<Real>(request.site_buffer),
                                               output.particles.entry, words_.data(), sites_.data()});
    Pass pass = blank_;
    pass.sites = sites_.span();
    pass.vdw_tallies = vdw_tallies;
    if (!with_cores) pass.core_cutoff2 = 0;
    request.lists->sweep_with(Cargo().add(sites_.data()),
                              [&](TileKinds kinds) { sweep(request, pass, screening, output, kinds); });
    output.adds = output.adds_tallies = true;
  }

 private:
  using Pass = ChargedPass<Real, ChargedLoop::plain>;
  using Word = typename ChargeSites<Real>::Word;

  void queue_best_loop(Gate gate, const Pass& pass) const {
    if (pass.switch2 > 0)
      return device_.pair_forces(gate, std::bit_cast<ChargedPass<Real, ChargedLoop::switched>>(pass));
    if constexpr (std::is_same_v<Real, float>) {
      if (pass.core_cutoff2 == pass.screening.cutoff2 && pass.screening.is_brief())
        return device_.pair_forces(gate, std::bit_cast<ChargedPass<Real, ChargedLoop::brief>>(pass));
    }
    device_.pair_forces(gate, pass);
  }

  void sweep(const ForceRequest& request, Pass pass, const Screening<Real>& screening,
             ForceOutput<Real> output, TileKinds kinds) const {
    const auto sweep_list = [&](const ScaledList& list) {
      pass.tables = list.tables;
      pass.tables.swept = kinds;
      pass.output = output;
      pass.output.acceleration_unit *= list.factor;
      pass.output.weight = static_cast<Real>(list.factor);
      queue_best_loop(request.gate, pass);
      output.adds = output.adds_tallies = true;
    };
    // The charges of scaled pairs have factors of their own, and are left to CorrectCharges.
    for (const ScaledList& list : request.lists->scaled_lists()) {
      if (pass.core_cutoff2 > 0) sweep_list(list);
    }
    pass.screening = screening;
    sweep_list({1, request.lists->tables()});
  }

  std::vector<Core<Real>> take_cores(const PairConfig& config, const PairTable& table) {
    const auto types = static_cast<int32_t>(std::bit_ceil<uint32_t>(table.types));
    const double cutoff2 = square(shared_cutoff(table).value());
    blank_.type_mask = types - 1;
    blank_.core_cutoff2 = static_cast<Real>(cutoff2);
    blank_.shift6 = static_cast<Real>(config.shift ? std::pow(cutoff2, -3) : 0);
    if (config.switch_from) {
      blank_.switch2 = static_cast<Real>(square(*config.switch_from));
      blank_.per_switch_width = static_cast<Real>(1 / (cutoff2 - square(*config.switch_from)));
    }
    std::vector<Core<Real>> cores(static_cast<size_t>(types) * types);
    for (int32_t a = 0; a < table.types; ++a) {
      for (int32_t b = 0; b < table.types; ++b) {
        const std::vector<double> values = table.values_at(table.index(a, b), 0);
        cores[a * types + b] = {LennardJones<Real>::with(values[0], values[1])};
      }
    }
    return cores;
  }

  Device& device_;
  PerParticle<Site<Real>> sites_;
  Buffer<Word> words_;
  Buffer<Core<Real>> cores_;
  Pass blank_;
};

}  // namespace mote
