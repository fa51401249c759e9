#include "sim/observables/common/selection.hpp"

#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "sim/base/names.hpp"
#include "sim/base/vectors.hpp"
#include "sim/keys/view_checks.hpp"
#include "sim/model/group_members.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {

std::vector<int32_t> members_of(const System& system, const std::optional<std::string>& name) {
  std::vector<std::string> names = {"all"};
  for (const auto& group : system.groups) names.push_back(group.first);
  if (!name || std::ranges::find(names, *name) != names.end())
    return group_members(system, name.value_or("all"));
  const std::optional<size_t> type = type_index(system.type_names, *name);
  if (!type) {
    names.insert(names.end(), system.type_names.begin(), system.type_names.end());
    throw InputError(
        fmt::format("there is no group '{}', nor such a type; {}", *name, suggestion(*name, names)));
  }
  // A number is refused where a file's row order chose it.
  if (!same_name(*name, system.type_names[*type])) find_type(system, *name);
  return indices_where(system.size(), [&](int32_t tag) { return std::cmp_equal(system.type[tag], *type); });
}

Selection::Selection(Replica replica, std::span<const int32_t> tags)
    : count_(static_cast<int32_t>(tags.size())),
      total_(static_cast<double>(replica.id_range().allreduce_sum(count_))),
      slots_(replica.device()) {
  const int32_t particles = replica.count();
  if (count_ == particles && std::ranges::is_sorted(tags)) return;
  std::vector<int32_t> slots(particles, -1);
  for (int32_t slot = 0; slot < count_; ++slot) slots[tags[slot]] = slot;
  slots_ = {replica.device(), slots};
}

}  // namespace mote
