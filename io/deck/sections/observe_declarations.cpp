// The keys of `observe`.
#include "io/deck/sections/sections.hpp"
#include "sim/config/observable_kind.hpp"
#include "sim/keys/codecs.hpp"

namespace mote {

static Choices choices(ObservableIndex /*tag*/) {
  Choices names;
  for (const ObservableKind& kind : observable_kinds()) names.emplace_back(kind.name.value);
  return names;
}

void declare(Section& s, ObservableConfig& c) {
  s.key("kind", c.kind, "observables.md, gravity.md and cosmology.md define their columns.").required();
  s.key("name", c.name, "It is written to NAME.csv.").otherwise("the kind, then _ and any group");
  s.key("group", c.group, "Only the particles of this group, or else of this type.").otherwise("all");
  s.key("every", c.every, "When. The start and each stage's end count too.")
      .otherwise(
          "with the log; every 10 steps for conductivity and viscosity; with the snapshots for those of "
          "cosmology.md");
  s.key("stages", c.stages, "Only in the stages with these names.").otherwise("all");
  s.key("fractions", c.fractions, "For lagrangian_radii: shares of the mass.")
      .positive()
      .at_most(1)
      .otherwise("[0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9]");
  s.key("bins", c.bins,
        "For rdf, structure_factor, profile, radial_profile and power_spectrum: shells or slabs. For "
        "mass_function: bins in each factor of ten.")
      .at_least(1)
      .at_most(10000)
      .otherwise("200, 100, 50, 24, half the bodies along an edge up to 128, and 5");
  s.key("min", c.min, "For profile and radial_profile: the lower edge.")
      .in(dim::length)
      .otherwise("the box's face; around 0.5% of the bodies at the start");
  s.key("max", c.max, "For rdf, profile and radial_profile: the upper edge.")
      .in(dim::length)
      .otherwise("four mean spacings; the box's face; around 99% of the bodies");
  s.key("between", c.between, "For rdf: the groups or types of the centres and of their neighbours.")
      .otherwise("the group, twice");
  s.key(
      "groups", c.groups,
      "For distance, angle and torsion, which need it: the two, three or four groups whose centres make it.");
  s.key("axes", c.axes, "For distance: the axes that count. Along one axis, it has a sign.").otherwise("all");
  s.key("fit", c.fit, "For rmsd: the group that is laid over its first positions.").otherwise("the group");
  s.key("axis", c.axis, "For profile: the slabs are stacked along it.").otherwise("z");
  s.key("k", c.k, "For self_scattering, which needs it: the wave number.").in({.length = -1}).positive();
  s.key("k_max", c.k_max, "For structure_factor: the largest wave number.")
      .in({.length = -1})
      .positive()
      .otherwise("16 over the mean spacing");
  s.key("vectors", c.vectors, "For structure_factor: the most wave vectors to take in one shell.")
      .at_least(1)
      .at_most(1e6)
      .otherwise("64");
  s.key("volume", c.volume,
        "For what depends on a volume, such as a pressure, a density or a conductivity: that which the "
        "matter fills.")
      .in({.length = 3})
      .positive()
      .otherwise("the box's");
  s.key("area", c.area, "In place of volume: a wire's cross-section, which its periodic length multiplies.")
      .in({.length = 2})
      .positive();
  s.key("max_lag", c.max_lag,
        "For conductivity and viscosity, which need it: the integral ends at this time.")
      .in(dim::time)
      .positive();
  s.key("molecules", c.molecules,
        "For msd, self_scattering and velocity_autocorrelation: follows each molecule's centre of mass.")
      .otherwise("false");
  s.key("linking_length", c.linking_length,
        "For haloes, halo_members and mass_function: friends are this close, in mean spacings.")
      .at_least(0.01)
      .at_most(0.5)
      .otherwise("0.2");
  s.key("least_members", c.least_members, "For the same: a smaller group is no halo.")
      .at_least(2)
      .at_most(1e9)
      .otherwise("20");
  s.key("around", c.around, "For orbital_elements: the id of the primary.")
      .otherwise("as the deck gave the orbit, or else the heaviest body");
}

}  // namespace mote
