#include "sim/view/view_selections.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/builders/atom_selection.hpp"

namespace mote {

void check_view_selections(const ViewConfig& view, const System& system) {
  const auto check = [&](const std::string& key, const std::string& selection) {
    const std::vector<bool> mask = with_key(key, [&] { return select_atoms(system, selection); });
    if (!system.id_range.allreduce_or(std::find(mask.begin(), mask.end(), true) != mask.end()))
      throw KeyError(key, "this selects no atoms");
  };
  for (size_t index = 0; index < view.styles.size(); ++index)
    check(fmt::format("view.styles.{}.select", index), view.styles[index].select);
  if (view.center) check("view.center", *view.center);
}

}  // namespace mote
