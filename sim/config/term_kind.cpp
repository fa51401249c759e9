#include "sim/config/term_kind.hpp"

#include <set>

namespace mote {

std::vector<const TermKind*> kinds_in(const ForcesConfig& forces) {
  std::vector<const TermKind*> kinds;
  for (const std::unique_ptr<const TermKind>& kind : term_kinds()) {
    if (kind->is_in(forces)) kinds.push_back(kind.get());
  }
  return kinds;
}

bool any_term(const ForcesConfig& forces, const std::function<bool(const TermNeeds&)>& test) {
  return std::ranges::any_of(
      term_kinds(), [&](const auto& kind) { return kind->is_in(forces) && test(kind->needs(forces)); });
}

std::string obstacle_in(const ForcesConfig& forces, Required<const char*> TermNeeds::*obstacle) {
  for (const TermKind* kind : kinds_in(forces)) {
    if (std::string text = (kind->needs(forces).*obstacle).value; !text.empty()) return text;
  }
  return "";
}

const std::vector<std::string>& force_sources() {
  static const std::vector<std::string> sources = [] {
    std::set<std::string> all;
    for (const std::unique_ptr<const TermKind>& kind : term_kinds()) all.insert(kind->label.source);
    all.erase("");
    return std::vector(all.begin(), all.end());
  }();
  return sources;
}

}  // namespace mote
