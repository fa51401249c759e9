#include "sim/parameters/softenings.hpp"

#include <set>

namespace mote {

Softenings::Softenings(const std::optional<GravityConfig>& gravity, const System& system)
    : is_spline(gravity && gravity->kernel == SofteningKernel::spline) {
  const std::vector<int64_t> counts = system.type_counts();
  std::set<double> present;
  for (size_t type = 0; type < counts.size(); ++type) {
    const bool has_own = type < system.type_softening.size() && system.type_softening[type];
    eps.push_back(has_own ? *system.type_softening[type] : gravity ? gravity->softening : 0);
    if (counts[type] > 0) present.insert(eps.back());
  }
  distinct.assign(present.begin(), present.end());
}

}  // namespace mote
