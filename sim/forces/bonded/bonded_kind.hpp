#pragma once

#include "kernels/core/errors.hpp"
#include "sim/forces/term/force_term.hpp"

namespace mote {

/// The kind of a term that acts on one of the topology's lists. `Member` is its config, and `List` that list.
template <auto Member, auto List>
class BondedKind : public MemberTermKind<Member> {
 public:
  /// `noun` names one interaction, and each takes `bytes` on the device.
  BondedKind(std::string noun, double bytes) : noun_(std::move(noun)), bytes_(bytes) {}

  std::string key() const final { return noun_ + "s"; }
  std::vector<std::string> energy_names(const ForcesConfig& /*forces*/) const final { return {noun_}; }
  std::vector<std::filesystem::path*> files(ForcesConfig& /*forces*/) const final { return {}; }
  TermReach reach(const ForcesConfig& /*forces*/, const System& /*system*/) const final { return {}; }
  std::vector<std::optional<Element>> elements(const ForcesConfig& /*forces*/,
                                               const System& /*system*/) const final {
    return {};
  }

  TermNeeds needs(const ForcesConfig& /*forces*/) const final {
    return {
        .family = TermFamily::molecular,
        .lists = ListUse::none,
        .momentum = MomentumChange::none,
        .order = EvaluationOrder::bonded,
        .obstacle_to_batching = "",
        .obstacle_to_dividing = "",
        .obstacle_to_two_dimensions = (Topology{}.*List).arity > 3 ? "a torsion needs three dimensions" : ""};
  }

  TermSummary describe(const ForcesConfig& forces, const System& system, const Units& /*units*/) const final {
    if ((system.topology.*List).total() == 0) throw KeyError("forces." + key(), "the system has no " + key());
    return describe_parameters(forces, system);
  }

  void list_partners(const ForcesConfig& /*forces*/, const System& system,
                     const TermKind::AddPartner& add) const final {
    const BondedList& list = system.topology.*List;
    for (size_t interaction = 0; interaction < list.size(); ++interaction) {
      for (const int32_t tag : list[interaction]) {
        for (const int32_t partner : list[interaction]) add(tag, partner);
      }
    }
  }

  double bytes_per_particle(const MemoryQuery& query) const final {
    return bytes_ * static_cast<double>((query.system.topology.*List).size()) / query.system.size();
  }

 private:
  virtual TermSummary describe_parameters(const ForcesConfig& forces, const System& system) const = 0;

  std::string noun_;
  double bytes_;
};

}  // namespace mote
