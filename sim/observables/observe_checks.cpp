// What an observable needs of the system, checked before the run.
#include <fmt/format.h>

#include "sim/observables/common/observable_check.hpp"
#include "sim/observables/common/selection.hpp"
#include "sim/observables/observer.hpp"

namespace mote {
namespace {

void check_members(const ObservableCheck& check, const char* key, const std::string& name) {
  const bool is_empty =
      with_key(check.item + "." + key, [&] { return members_of(check.system, name).empty(); });
  check.refuse_if(check.is_so_everywhere(is_empty), key, fmt::format("no particle has the type '{}'", name));
}

void check_volume(const ObservableCheck& check) {
  const int periodic_axes = static_cast<int>(check.box.periodic(0)) +
                            static_cast<int>(check.box.periodic(1)) + static_cast<int>(check.box.periodic(2));
  check.refuse_if(check.settings.area && periodic_axes != 1, "area",
                  fmt::format("this is a wire's cross-section, so the box needs one periodic axis, not {}",
                              periodic_axes));
  check.refuse_if(!check.system.has_box && !check.settings.volume, "kind",
                  "the system has no box, so this needs a volume");
}

void check_observable(const ObservableCheck& check) {
  const ObservableConfig& settings = check.settings;
  if (settings.group) check_members(check, "group", *settings.group);
  if (settings.between) {
    for (const std::string& name : *settings.between) check_members(check, "between", name);
  }
  check.refuse_if(settings.molecules.value_or(false) && check.is_so_everywhere(check.system.molecule.empty()),
                  "molecules", "no part of the system has molecule ids");
  if (const auto check_kind = settings.info().check.value) check_kind(check);
  if (settings.takes("volume")) check_volume(check);
}

}  // namespace

void check_observables(const Config& config, const System& system) {
  for (size_t index = 0; index < config.observe.size(); ++index)
    check_observable({config.observe[index], system, fmt::format("observe.{}", index)});
}

}  // namespace mote
