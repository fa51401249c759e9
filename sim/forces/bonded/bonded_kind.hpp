#pragma once

#include "sim/forces/bonded/bonded_table.hpp"
#include "sim/forces/term/force_term.hpp"

namespace mote {

/// One kind's interactions that no constraint replaces, with the parameters of their types. Throws KeyError.
struct Interactions {
  Interactions(const BondedStyles& styles, const ForcesConfig& forces, const System& system)
      : list(system.collective_flexible(styles.noun)),
        types(resolve_interactions(bonded_config(forces, styles.noun).value(), styles, list)) {}

  BondedList list;
  std::vector<BondedType> types;
};

/// The kind of a term that acts on one of the topology's lists. Its keys, checks and parameters all follow
/// from its styles.
class BondedKind : public TermKind {
 public:
  /// Each interaction takes `bytes` on the device. `is_planar` says that it has a meaning in two dimensions.
  BondedKind(const BondedStyles& styles, const char* help, double bytes, bool is_planar)
      : TermKind({.key = styles.noun + "s",
                  .place = KeyPlace::deck_and_stages,
                  .source = styles.noun + "s",
                  .column = styles.column}),
        styles_(styles),
        help_(help),
        bytes_(bytes),
        is_planar_(is_planar) {}

  void declare(Section& section, ForcesConfig& forces) const final;
  bool is_in(const ForcesConfig& forces) const final {
    return forces.term<std::optional<BondedConfig>>(key()).has_value();
  }
  void replace(ForcesConfig& forces, const ForcesConfig& of_stage) const final {
    forces.terms[key()] = bonded_config(of_stage, styles_.noun);
  }

  std::vector<std::filesystem::path*> files(ForcesConfig& /*forces*/) const final { return {}; }
  TermReach reach(const ForcesConfig& /*forces*/, const System& /*system*/) const final { return {}; }
  std::vector<std::optional<Element>> elements(const ForcesConfig& /*forces*/,
                                               const System& /*system*/) const final {
    return {};
  }
  void add_for_topology(ForcesConfig& forces) const final {
    if (!is_in(forces) && !forces.ignores(key())) forces.terms[key()] = std::optional(BondedConfig{});
  }
  bool acts_on(const System& system) const final { return system.topology.named(styles_.noun).total() > 0; }
  bool has_heat_current() const final { return styles_.noun == "bond"; }
  TermNeeds needs(const ForcesConfig& forces) const final;
  TermSummary describe(const ForcesConfig& forces, const System& system, const Units& units) const final;
  void list_partners(const ForcesConfig& forces, const System& system, const AddPartner& add) const final;
  double bytes_per_particle(const MemoryQuery& query) const final {
    return bytes_ * static_cast<double>(query.system.topology.named(styles_.noun).size()) /
           query.system.size();
  }
  TermPointer make(const TermContext& context, const ForcesConfig& forces,
                   std::span<const System> replicas) const final {
    return make_term(context, {styles_, forces, replicas.front().molecule_templates()}, replicas.front());
  }

 protected:
  const BondedStyles& styles() const { return styles_; }

 private:
  /// Checks what the styles alone cannot. Throws KeyError.
  virtual void check(const Interactions& interactions, const ForcesConfig& forces,
                     const System& system) const = 0;
  virtual TermPointer make_term(const TermContext& context, const Interactions& interactions,
                                const System& system) const = 0;

  const BondedStyles& styles_;
  const char* help_;
  double bytes_;
  bool is_planar_;
};

}  // namespace mote
