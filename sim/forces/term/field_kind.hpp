#pragma once

#include "sim/forces/term/force_term.hpp"

namespace mote {

/// The kind of a term that reads no file, no neighbour list and no bonded partner.
template <auto Member>
class FieldKind : public MemberTermKind<Member> {
 public:
  std::vector<std::filesystem::path*> files(ForcesConfig& /*forces*/) const final { return {}; }
  TermReach reach(const ForcesConfig& /*forces*/, const System& /*system*/) const final { return {}; }
  void list_partners(const ForcesConfig& /*forces*/, const System& /*system*/,
                     const TermKind::AddPartner& /*add*/) const final {}
  std::vector<std::optional<Element>> elements(const ForcesConfig& /*forces*/,
                                               const System& /*system*/) const final {
    return {};
  }
};

}  // namespace mote
