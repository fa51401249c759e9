// What an observable needs of the system, checked before the run.
#include <fmt/format.h>

#include <numbers>

#include "sim/observables/common/geometry.hpp"
#include "sim/observables/common/selection.hpp"
#include "sim/observables/observer.hpp"
#include "sim/observables/structure/chain_layout.hpp"

namespace mote {
namespace {

struct ObservableCheck {
  const ObservableConfig& settings;
  const System& system;
  std::string item;
  const Box& box = system.state.box;

  void refuse_if(bool is_wrong, const char* key, const std::string& message) const {
    if (is_wrong) throw KeyError(item + "." + key, message);
  }

  bool is_so_everywhere(bool here) const { return !system.id_range.allreduce_or(!here); }

  void check_members(const char* key, const std::string& name) const {
    const bool is_empty = with_key(item + "." + key, [&] { return members_of(system, name).empty(); });
    refuse_if(is_so_everywhere(is_empty), key, fmt::format("no particle has the type '{}'", name));
  }

  void check_gravity() const {
    refuse_if(settings.around && is_so_everywhere(!std::ranges::binary_search(system.id, *settings.around)),
              "around", fmt::format("no body has the id {}", settings.around.value_or(0)));
    refuse_if(box.any_periodic() && settings.kind != ObservableKind::conservation, "kind",
              "this needs open boundaries");
  }

  void check_volume() const {
    const int periodic_axes = static_cast<int>(box.periodic(0)) + static_cast<int>(box.periodic(1)) +
                              static_cast<int>(box.periodic(2));
    refuse_if(settings.area && periodic_axes != 1, "area",
              fmt::format("this is a wire's cross-section, so the box needs one periodic axis, not {}",
                          periodic_axes));
    refuse_if(!system.has_box && !settings.volume, "kind", "the system has no box, so this needs a volume");
  }

  void check_rdf() const {
    constexpr double most_spacings = 30;
    constexpr double most_widths = 50;
    const double range = rdf_range(settings, system);
    double limit = most_spacings * mean_spacing(settings, system);
    for (int axis = 0; axis < 3; ++axis) {
      if (box.periodic(axis)) limit = std::min(limit, most_widths * box.perpendicular_width(axis));
    }
    refuse_if(range > limit, "max",
              fmt::format("{:g} is beyond the limit of {:.3g}: {} mean spacings, or {} widths of the box",
                          range, limit, most_spacings, most_widths));
  }

  void check_structure_factor() const {
    constexpr double most_periods = 10000;
    refuse_if(!system.is_fully_periodic(), "kind", "this needs a box that is periodic along every axis");
    const double k_max = largest_wave_number(settings, system);
    const double smallest =
        2 * std::numbers::pi / std::max({norm(box.edge(0)), norm(box.edge(1)), norm(box.edge(2))});
    refuse_if(k_max < smallest, "k_max", fmt::format("the box has no wave number below {:.3g}", smallest));
    refuse_if(k_max > most_periods * smallest, "k_max",
              fmt::format("{:g} is beyond the limit of {:.3g}: {} periods along the box", k_max,
                          most_periods * smallest, most_periods));
  }

  void check_profile() const {
    refuse_if(!system.has_box, "kind", "this needs a box; give box.size");
    const std::array<double, 2> range = profile_range(settings, box);
    refuse_if(range[0] >= range[1], settings.min ? "min" : "max",
              fmt::format("the profile would run from {:g} down to {:g}", range[0], range[1]));
  }

  void check() const {
    using Kind = ObservableKind;
    if (settings.group) check_members("group", *settings.group);
    if (settings.between) {
      for (const std::string& name : *settings.between) check_members("between", name);
    }
    const Kind kind = settings.kind;
    if (settings.is_for_gravity()) check_gravity();
    if (kind == Kind::profile) check_profile();
    if (settings.uses_volume()) check_volume();
    if (kind == Kind::rdf) check_rdf();
    refuse_if(settings.molecules.value_or(false) && is_so_everywhere(system.molecule.empty()), "molecules",
              "no part of the system has molecule ids");
    if (kind == Kind::structure_factor) check_structure_factor();
    if (kind == Kind::chain_size) {
      refuse_if(is_so_everywhere(lay_out_chains(system, members_of(system, settings.group)).chains.empty()),
                settings.group ? "group" : "kind",
                "chain_size needs a molecule of two or more particles, and there is none");
    }
  }
};

}  // namespace

void check_observables(const Config& config, const System& system) {
  for (size_t index = 0; index < config.observe.size(); ++index)
    ObservableCheck{config.observe[index], system, fmt::format("observe.{}", index)}.check();
}

}  // namespace mote
