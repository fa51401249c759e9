// The keys of `box`, `system` and `groups`.
#include "io/deck/sections/sections.hpp"
#include "io/formats/common/stated_units.hpp"
#include "sim/base/unit_names.hpp"
#include "sim/keys/codecs.hpp"
#include "sim/model/system.hpp"

namespace mote {

static Choices choices(LatticeKind /*tag*/) {
  return {"sc", "bcc", "fcc", "hcp", "diamond", "square", "hexagonal", "custom"};
}
static Choices choices(Conformation /*tag*/) { return {"random_walk", "folded"}; }
static Choices choices(WaterModel /*tag*/) { return {"spce", "tip3p", "opc", "tip4p2005"}; }

static Choices choices(SplitMolecules /*tag*/) { return {"keep", "remove", "cut"}; }

template <>
struct Codec<Direction> {
  static void read(const Document& value, const Rules& rules, DeckReader& reader, Direction& target) {
    if (value.is_scalar()) {
      target.vector[static_cast<int>(read_choice(value, choices(Axis{})))] = 1;
      return;
    }
    Codec<Vec3d>::read(value, rules, reader, target.vector);
    if (!std::isnormal(norm2(target.vector))) throw InputError("the vector's length is zero or out of range");
  }
  static Document write(const Direction& source) { return Codec<Vec3d>::write(source.vector); }
  static Document schema(const Rules& rules) {
    return Document::map().add("anyOf",
                               Document::list({Codec<Axis>::schema(rules), Codec<Vec3d>::schema(rules)}));
  }
};

static void declare(Section& s, RotationConfig& c) {
  s.key("axis", c.axis, "Through the part's centre of mass.").required();
  s.key("degrees", c.degrees, "Anticlockwise, seen from the axis's tip.").required();
}

template <>
struct Codec<Rotations> : Codec<OneOrMore<RotationConfig>> {
  static void read(const Document& value, const Rules& rules, DeckReader& reader, Rotations& target) {
    OneOrMore<RotationConfig> list;
    Codec<OneOrMore<RotationConfig>>::read(value, rules, reader, list);
    target.assign(list.begin(), list.end());
  }
  static Document write(const Rotations& source) { return source.empty() ? Document() : List::write(source); }
};

template <>
struct Codec<IdSelection> {
  using List = Codec<std::vector<int64_t>>;

  static void read(const Document& value, const Rules& rules, DeckReader& reader, IdSelection& target) {
    if (!value.is_map()) return List::read(value, rules, reader, target.listed);
    range_form(target).read(value, reader);
  }
  static Document write(IdSelection source) {
    return source.range ? range_form(source).write() : List::write(source.listed);
  }
  static Document schema(const Rules& rules) {
    IdSelection defaults;
    return Document::map().add("anyOf", Document::list({List::schema(rules), range_form(defaults).schema()}));
  }

 private:
  static Section range_form(IdSelection& target) {
    Section section;
    section.key("range", target.range, "The first and the last id.").required();
    return section;
  }
};

template <>
struct Codec<WrittenUnit> {
  static void read(const Document& value, const Rules& rules, DeckReader& /*reader*/, WrittenUnit& target) {
    if (!value.is_scalar()) expected("a unit, like au/day or 1e10 Msun", value);
    target = {parse_unit(value.scalar, rules.dimension), value.scalar};
  }
  static Document write(const WrittenUnit& source) { return Document::text(source.written); }
  static Document schema(const Rules& /*rules*/) { return schema_of_type("string"); }
};

template <>
struct Codec<FileUnitsConfig> {
  static void read(const Document& value, const Rules& /*rules*/, DeckReader& reader,
                   FileUnitsConfig& target) {
    if (!value.is_map()) {
      target.system = static_cast<UnitSystem>(read_choice(value, unit_system_names()));
      return;
    }
    if (value.items.empty()) throw InputError("give at least one of: length, velocity, mass");
    map_form(target).read(value, reader);
  }
  static Document write(FileUnitsConfig source) {
    return source.system ? Document::text(name_of(*source.system)) : map_form(source).write();
  }
  static Document schema(const Rules& /*rules*/) {
    Document names = Document::list();
    for (const std::string& name : unit_system_names()) names.items.push_back(Document::text(name));
    FileUnitsConfig defaults;
    return Document::map().add("anyOf", Document::list({Document::map().add("enum", std::move(names)),
                                                        map_form(defaults).schema()}));
  }

 private:
  static Section map_form(FileUnitsConfig& target) {
    Section section;
    section.key("length", target.length, "Of positions, radii and the box, like km.").in(dim::length);
    section.key("velocity", target.velocity, "Like au/day or A/fs.").in(dim::velocity);
    section.key("mass", target.mass, "Like kg or 1e10 Msun.").in(dim::mass);
    return section;
  }
};

void declare(Section& s, BoxConfig& c) {
  s.key("periodic", c.periodic, "The periodic axes. Along the others, particles may go anywhere.")
      .otherwise("all three if there is a box");
  declare_length(s, "size", c.size, "lx, ly and lz. Particles are not moved or scaled to fit.")
      .otherwise("the parts' box");
  s.key("tilt", c.tilt, "xy, xz and yz: the edges are (lx, 0, 0), (xy, ly, 0) and (xz, yz, lz).")
      .in(dim::length)
      .otherwise("the parts'");
  s.key("origin", c.origin, "The corner from which the edges start.").in(dim::length).otherwise("the parts'");
}

static void declare(Section& s, OrientConfig& c) {
  constexpr double largest_index = 50;
  const auto direction = [&](const char* axis, Vec3<int64_t>& indices, const char* help) {
    s.key(axis, indices, help).at_least(-largest_index).at_most(largest_index).required();
  };
  direction("x", c.x, "The direction [u, v, w] that lies along x, in edges of the conventional cell.");
  direction("y", c.y, "Likewise, at right angles to x.");
  direction("z", c.z, "Likewise, along the cross product of x and y.");
}

static void declare(Section& s, LatticeSiteConfig& c) {
  s.key("at", c.at, "In fractions of the cell's vectors.").at_least(-1000).at_most(1000).required();
  s.key("type", c.type, "By number or name.").otherwise("the part's");
}

static void declare(Section& s, LatticeConfig& c) {
  s.key("kind", c.kind,
        "The crystal. The hcp cell is a by sqrt(3) a by c, with four atoms. The square and hexagonal ones "
        "are for two dimensions. A custom one has a basis.")
      .required();
  s.key("cells", c.cells, "Conventional cells along x, y and z, or with `orient` the shortest repeats.")
      .at_least(1)
      .required();
  s.key("density", c.density, "The number density, or a mass density with its unit.")
      .in(dim::number_density)
      .positive();
  declare_length(s, "constant", c.constant, "The lattice constant a.");
  s.key("c_over_a", c.c_over_a, "For hcp, the ratio of the cell's height to a.")
      .positive()
      .otherwise("sqrt(8/3)");
  s.key("orient", c.orient, "Turns the crystal within its box.").otherwise("the cell's own axes");
  s.key("basis", c.basis, "For custom, which needs it: the sites of one cell.");
  s.key("vectors", c.vectors, "For custom: the cell's three edges, in units of the lattice constant.")
      .at_least(-1e6)
      .at_most(1e6)
      .otherwise("a cube");
  s.exactly_one_of({"density", "constant"});
}

static void declare_room(Section& s, RoomConfig& c) {
  s.key("density", c.density, "The number density of particles, or a mass density with its unit.")
      .in(dim::number_density)
      .positive();
  declare_length(s, "box", c.box, "In place of density: the lengths of the box.");
  s.exactly_one_of({"density", "box"});
}

static void declare(Section& s, PackingConfig& c) {
  s.key("count", c.count, "The number of particles.").at_least(1).at_most(max_particles).required();
  declare_room(s, c.room);
  s.key("min_distance", c.min_distance,
        "None is closer than this to another, or to an earlier part's, even across the box's faces.")
      .in(dim::length)
      .at_least(0);
}

static void declare(Section& s, BeadRunConfig& c) {
  s.key("type", c.type, "By number or name.").required();
  s.key("count", c.count, "How many beads in a row have it.").at_least(1).at_most(max_particles);
}

static void declare(Section& s, PolymersConfig& c) {
  s.key("chains", c.chains, "The number of chains.").at_least(1).at_most(max_particles).required();
  s.key("beads", c.beads, "In each chain.").at_least(2).at_most(max_particles).required();
  declare_room(s, c.room);
  s.key("conformation", c.conformation,
        "Random walks overlap. Folded chains each fill a block of a simple cubic lattice, and do not.");
  declare_length(s, "bond_length", c.bond_length, "The step of a random walk.").otherwise("0.97 in lj units");
  s.key("characteristic_ratio", c.characteristic_ratio,
        "The stiffness of a random walk: <R^2> / (n l^2) for many bonds. 1 is freely jointed.")
      .at_least(1)
      .at_most(1e9)
      .otherwise("1.7, as in a Kremer-Grest melt");
  s.key("grid", c.grid, "The numbers of folded chains along x, y and z.")
      .at_least(1)
      .otherwise("the most nearly equal factors of `chains`");
  s.key("angles", c.angles, "Adds an angle of type 1 at each inner bead.");
  s.key("pattern", c.pattern, "Runs of bead types, repeated along each chain.")
      .otherwise("the part's `type`");
}

static void declare(Section& s, IonsConfig& c) {
  s.key("Na", c.sodium, "The number of sodium ions.").at_least(0).at_most(max_particles);
  s.key("K", c.potassium, "Of potassium ions.").at_least(0).at_most(max_particles);
  s.key("Cl", c.chloride, "Of chloride ions.").at_least(0).at_most(max_particles);
}

static void declare(Section& s, MoleculesConfig& c) {
  s.key("model", c.model,
        "Rigid water, of the types OW, HW and for a fourth site MW, with its charges and Lennard-Jones "
        "coefficients.");
  s.key("file", c.file, "In place of model: a file that holds one molecule.");
  s.exactly_one_of({"model", "file"});
  s.key("count", c.count, "The number of molecules, of which ions replace some.")
      .at_least(1)
      .at_most(max_particles)
      .otherwise("as many as the density gives");
  s.key("density", c.density, "The number density of molecules, or a mass density with its unit.")
      .in(dim::number_density)
      .positive()
      .otherwise("1 g/cm^3 for water, if it is needed");
  declare_length(s, "box", c.box, "The lengths of the box.").otherwise("a cube, or the solute's box");
  s.key("around", c.around,
        "The names of earlier parts, which stay where they are while the molecules fill the rest.");
  declare_length(s, "padding", c.padding,
                 "In place of box: a cube that leaves at least this much on each side of the solute.");
  s.key("ions", c.ions, "Ions that each take the place of one molecule.");
  s.key("salt", c.salt, "Sodium chloride, in moles for each litre of solvent.").at_least(0).at_most(10);
  s.key("neutralize", c.neutralize,
        "Adds the sodium or chloride that cancels the charge of this part and its solutes.");
}

static void declare(Section& s, VelocitiesConfig& c) {
  s.key("temperature", c.temperature,
        "Met exactly, with no net momentum, for 3N - 3 degrees of freedom less any constraints.")
      .in(dim::temperature)
      .at_least(0)
      .required();
}

static void declare(Section& s, BallConfig& c) {
  s.key("center", c.center, "Its centre.").in(dim::length).otherwise("the box's, or the origin");
  declare_length(s, "radius", c.radius, "Its radius.").required();
}

static void declare(Section& s, SlabConfig& c) {
  s.key("axis", c.axis, "The coordinate that is bounded.").required();
  s.key("min", c.min, "Its lowest value.").in(dim::length).otherwise("no bound");
  s.key("max", c.max, "Its highest value.").in(dim::length).otherwise("no bound");
}

static void declare(Section& s, CylinderConfig& c) {
  s.key("axis", c.axis, "The direction in which it has no end.").required();
  declare_length(s, "radius", c.radius, "Its radius.").required();
  s.key("center", c.center, "A point on its axis.")
      .in(dim::length)
      .otherwise("the box's centre, or the origin");
}

static void declare(Section& s, BlockConfig& c) {
  s.key("min", c.min, "The lowest x, y and z.").in(dim::length).required();
  s.key("max", c.max, "The highest x, y and z.").in(dim::length).required();
}

static void declare(Section& s, RegionConfig& c) {
  s.key("sphere", c.sphere, "The particles within a distance of a point.");
  s.key("slab", c.slab, "The particles between two planes.");
  s.key("cylinder", c.cylinder, "The particles within a distance of a line.");
  s.key("block", c.block, "The particles between two corners.");
}

static void declare_topology_inputs(Section& s, TopologyInputs& c) {
  s.key("coordinates", c.coordinates,
        "For a topology, which needs it: a file of its positions, and any velocities and box.");
  s.key("parameters", c.parameters,
        "For a psf file: CHARMM's prm, rtf and str files, in the order of reading.");
  s.key("define", c.define, "For a GROMACS topology: macros, like POSRES or POSRES_FC=400.");
  s.key("include", c.include, "For a GROMACS topology: folders to look in, after its own and before GMXLIB.");
  s.key("restraint_reference", c.restraint_reference, "The positions for a GROMACS topology's restraints.")
      .otherwise("the coordinates");
  s.key("names", c.names, "A pdb or gro file that names a topology's atoms and residues.")
      .otherwise("the topology's, or else the coordinates'");
}

void declare(Section& s, PartConfig& c) {
  s.key("name", c.name, "A name by which groups, orbits and --set can reach this part.");
  s.key("lattice", c.lattice, "A crystal that fills its own box.");
  s.key("random", c.random, "Particles at random in their own box, kept apart if you wish.");
  s.key("polymers", c.polymers, "A melt of linear chains in its own box, with bonds of type 1.");
  s.key("molecules", c.molecules, "Water or any other molecule, filling a box or the space around a solute.");
  s.key("plummer", c.plummer, "A Plummer sphere in equilibrium, at rest about the origin.");
  s.key("king", c.king, "A King model, likewise.");
  s.key("hernquist", c.hernquist, "A Hernquist sphere, likewise.");
  s.key("nfw", c.nfw, "A tapered Navarro-Frenk-White halo, likewise.");
  s.key("galaxy", c.galaxy, "Any of a disc, a bulge and a halo, in equilibrium together.");
  s.key("belt", c.belt, "A belt or disc of small bodies, on orbits about an earlier part.");
  s.key("density_field", c.density_field, "Cosmological initial conditions, in a periodic box of their own.");
  s.key("bodies", c.bodies, "Single bodies, each by its position and velocity or by its orbital elements.");
  s.key("file", c.file,
        "A structure, trajectory or checkpoint in a format of files.md, relative to the deck.");
  s.key("topology", c.topology,
        "In place of file: an AMBER prmtop, GROMACS top, CHARMM psf or OpenMM System, with its force field.");
  declare_topology_inputs(s, c.inputs);
  declare_length(s, "tip4p", c.tip4p,
                 "Moves the charge of each water's oxygen to a new site this far along its bisector.");
  s.key("binaries", c.binaries, "Pairs some stars of a plummer, king, hernquist or nfw sphere.");
  s.key("around", c.around,
        "For a table of orbital elements: the name of an earlier part, whose centre of mass they are about.")
      .otherwise("the heaviest earlier body");
  s.key("epoch", c.epoch,
        "For such a table: the Julian date to which each body is moved along its own orbit.")
      .otherwise("the one that all its rows have");
  s.key("frame", c.frame, "The trajectory's frame, from 0; negative numbers count from the end.")
      .otherwise("the last");
  s.key("units", c.units, "The units of the file's numbers, which are converted to the deck's.")
      .otherwise("those that the file states, or its format's, or the deck's");
  s.key("ignore", c.ignore, "Columns or sections of the file, by name, that the run may go without.");
  s.key("type", c.type, "The type of every particle, or exact random shares such as {A: 0.8, B: 0.2}.")
      .at_least(0)
      .otherwise("the file's or builder's, or 1");
  s.key("replicate", c.replicate, "Copies of the part's box along each of its edges.").at_least(1);
  s.key("keep", c.keep,
        "Keeps only what lies in this region, or in any of a list, before `position` is added.");
  s.key("remove", c.remove, "Removes what lies in this region, or in any of a list, likewise.");
  s.key("split_molecules", c.split_molecules,
        "For a molecule on both sides of those regions' surface: keep or remove all of it, or cut it there.")
      .otherwise("such a molecule is an error");
  s.key("separate_types", c.separate_types,
        "Numbers the part's types, of atoms and of bonded interactions, after those of the earlier parts. A "
        "topology's get new names.");
  s.key("velocities", c.velocities, "Replaces the velocities with Gaussian ones.");
  s.key("position", c.position, "Added to every position, and to the part's box.").in(dim::length);
  s.key("velocity", c.velocity, "Added to every velocity.").in(dim::velocity);
  s.key("rotate", c.rotate, "Turns positions and velocities, in order, before `velocity` is added.");
  s.key("tracers", c.tracers, "Makes the bodies massless, once their velocities are drawn.");
  s.key("orbit", c.orbit, "In place of position and velocity: puts it and another part on a two-body orbit.");
  s.exactly_one_of({"lattice", "random", "polymers", "molecules", "plummer", "king", "hernquist", "nfw",
                    "galaxy", "belt", "density_field", "bodies", "file", "topology"});
}

void declare(Section& s, GroupConfig& c) {
  s.key("part", c.part, "The particles of the part with this name.");
  s.key("type", c.type, "The particles of this type, by number or name.");
  declare(s, c.region);
  s.key("ids", c.ids, "The particles with these ids.");
  s.key("molecules", c.molecules, "The particles of the molecules with these ids.");
  s.key("select", c.select,
        "The atoms of a selection in MDAnalysis's words, like protein and not element H.");
}

}  // namespace mote
