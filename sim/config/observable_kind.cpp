#include "sim/config/observable_kind.hpp"

#include <fmt/format.h>

namespace mote {

bool ObservableKind::takes(std::string_view key) const {
  return fmt::format(" {} ", keys.value).find(fmt::format(" {} ", key)) != std::string::npos;
}

ObservableIndex observable_named(std::string_view name) {
  const ObservableKinds& kinds = observable_kinds();
  const auto found =
      std::ranges::find_if(kinds, [&](const ObservableKind& kind) { return name == kind.name.value; });
  if (found == kinds.end()) throw std::out_of_range(fmt::format("no observable is named {}", name));
  return static_cast<ObservableIndex>(found - kinds.begin());
}

const ObservableKind& ObservableConfig::info() const {
  return observable_kinds().at(static_cast<size_t>(kind));
}

bool ObservableConfig::takes(std::string_view key) const { return info().takes(key); }

bool ObservableConfig::is_for_gravity() const { return info().output == ObservableOutput::gravity_series; }

bool ObservableConfig::is_series() const {
  return is_for_gravity() || info().output == ObservableOutput::series;
}

bool ObservableConfig::is_time_correlation() const {
  return info().output == ObservableOutput::time_correlation;
}

}  // namespace mote
