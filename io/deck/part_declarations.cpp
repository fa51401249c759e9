// The keys of `box`, `system` and `groups`.
#include "io/deck/codecs.hpp"
#include "io/deck/sections.hpp"
#include "sim/system.hpp"

namespace mote {

static Choices choices(Axis /*tag*/) { return {"x", "y", "z"}; }
static Choices choices(LatticeKind /*tag*/) { return {"sc", "bcc", "fcc", "hcp", "diamond"}; }
static Choices choices(MassFunctionKind /*tag*/) { return {"salpeter"}; }

void declare(Section& s, BoxConfig& c) {
  s.key("periodic", c.periodic, "The periodic axes. Along the others, particles may go anywhere.")
      .otherwise("all three if there is a box");
  s.key("size", c.size, "lx, ly and lz. Particles are not moved or scaled to fit.")
      .in(dim::length)
      .positive()
      .otherwise("the parts' box");
  s.key("tilt", c.tilt, "xy, xz and yz: the edges are (lx, 0, 0), (xy, ly, 0) and (xz, yz, lz).")
      .in(dim::length)
      .otherwise("the parts'");
  s.key("origin", c.origin, "The corner from which the edges start.").in(dim::length).otherwise("the parts'");
}

static void declare(Section& s, LatticeConfig& c) {
  s.key("kind", c.kind, "The crystal. The hcp cell is a by sqrt(3) a by c, with four atoms.").required();
  s.key("cells", c.cells, "Conventional cells along x, y and z.").at_least(1).required();
  s.key("density", c.density, "The number density, or a mass density with its unit.")
      .in(dim::number_density)
      .positive();
  s.key("constant", c.constant, "The lattice constant a.").in(dim::length).positive();
  s.key("c_over_a", c.c_over_a, "For hcp, the ratio of the cell's height to a.")
      .positive()
      .otherwise("sqrt(8/3)");
  s.exactly_one_of({"density", "constant"});
}

static void declare(Section& s, MassFunctionConfig& c) {
  s.key("kind", c.kind, "salpeter is dN/dm ~ m^-2.35.").required();
  s.key("range", c.range, "The largest mass that can be drawn over the smallest.").at_least(1).at_most(1e12);
}

static void declare(Section& s, PlummerConfig& c) {
  s.key("count", c.count, "The number of bodies.").at_least(1).at_most(max_particles).required();
  s.key("mass", c.mass, "The total mass.").in(dim::mass).positive().otherwise("1 in reduced units");
  s.key("scale", c.scale, "The Plummer radius.")
      .in(dim::length)
      .positive()
      .otherwise("3 pi / 16 in reduced units, for E = -1/4");
  s.key("masses", c.masses, "Draws unequal masses, scaled to the total mass.").otherwise("equal masses");
}

static void declare(Section& s, VelocitiesConfig& c) {
  s.key("temperature", c.temperature, "Met exactly, with no net momentum, for 3N - 3 degrees of freedom.")
      .in(dim::temperature)
      .at_least(0)
      .required();
}

void declare(Section& s, PartConfig& c) {
  s.key("name", c.name, "A name by which --set can reach this part.");
  s.key("lattice", c.lattice, "A crystal that fills its own box.");
  s.key("plummer", c.plummer, "A Plummer sphere in equilibrium, at rest about the origin.");
  s.key("file", c.file,
        "A LAMMPS data file, CSV table, H5MD trajectory or checkpoint, relative to the deck.");
  s.key("frame", c.frame, "The trajectory's frame, from 0; negative numbers count from the end.")
      .otherwise("the last");
  s.key("type", c.type, "The type of every particle, or exact random shares such as {A: 0.8, B: 0.2}.")
      .at_least(0)
      .otherwise("the file's, or 1");
  s.key("replicate", c.replicate, "Copies of the part's box along each of its edges.").at_least(1);
  s.key("velocities", c.velocities, "Replaces the velocities with Gaussian ones.");
  s.key("position", c.position, "Added to every position, and to the part's box.").in(dim::length);
  s.key("velocity", c.velocity, "Added to every velocity.").in(dim::velocity);
  s.exactly_one_of({"lattice", "plummer", "file"});
}

void declare(Section& s, GroupConfig& c) {
  s.key("part", c.part, "The particles of the part with this name.");
}

}  // namespace mote
