// The keys of `observe`.
#include "io/deck/codecs.hpp"
#include "io/deck/sections.hpp"

namespace mote {

static Choices choices(ObservableKind /*tag*/) { return {observable_names.begin(), observable_names.end()}; }

void declare(Section& s, ObservableConfig& c) {
  s.key("kind", c.kind, "gravity.md defines their columns.").required();
  s.key("name", c.name, "It is written to NAME.csv.").otherwise("the kind, then _ and any group");
  s.key("group", c.group, "Only these bodies.").otherwise("all");
  s.key("every", c.every, "When. The start and each stage's end count too.").otherwise("with the log");
  s.key("fractions", c.fractions, "For lagrangian_radii: shares of the mass.")
      .positive()
      .at_most(1)
      .otherwise("[0.01, 0.05, 0.1, 0.25, 0.5, 0.75, 0.9]");
  s.key("bins", c.bins, "For radial_profile: shells, even in the logarithm.")
      .at_least(1)
      .at_most(10000)
      .otherwise("24");
  s.key("min", c.min, "For radial_profile: the inner edge.")
      .in(dim::length)
      .positive()
      .otherwise("around 0.5% of the bodies at the start");
  s.key("max", c.max, "For radial_profile: the outer edge.")
      .in(dim::length)
      .positive()
      .otherwise("around 99% of them");
  s.key("around", c.around, "For orbital_elements: the id of the primary.").otherwise("the heaviest body");
}

}  // namespace mote
