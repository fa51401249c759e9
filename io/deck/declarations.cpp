// Every deck key. Defaults are the member initialisers in sim/config.hpp.
#include "io/deck/declarations.hpp"

#include "io/deck/codecs.hpp"
#include "sim/system.hpp"

namespace mote {

namespace dim = dimensions;
using Choices = std::vector<std::string>;

// These are static members of the namespace, not of an unnamed one, so that the codecs' look-up finds them.
static Choices choices(UnitSystem /*tag*/) { return {"lj", "metal", "real", "nbody", "solar", "galactic"}; }
static Choices choices(Axis /*tag*/) { return {"x", "y", "z"}; }
static Choices choices(LatticeKind /*tag*/) { return {"sc", "bcc", "fcc", "hcp", "diamond"}; }
static Choices choices(MassFunctionKind /*tag*/) { return {"salpeter"}; }
static Choices choices(Mixing /*tag*/) { return {"arithmetic", "geometric", "none"}; }
static Choices choices(GravityMethod /*tag*/) { return {"auto", "direct"}; }
static Choices choices(SofteningKernel /*tag*/) { return {"plummer", "spline", "none"}; }
static Choices choices(ThermostatKind /*tag*/) { return {"langevin"}; }
static Choices choices(IntegratorKind /*tag*/) { return {"verlet", "leapfrog"}; }
static Choices choices(SnapshotFormat /*tag*/) { return {"h5md"}; }
static Choices choices(SnapshotField /*tag*/) { return {"position", "velocity", "force", "energy"}; }
static Choices choices(SnapshotPrecision /*tag*/) { return {"float64", "float32"}; }
static Choices choices(Look /*tag*/) { return {"spheres", "glow"}; }
static Choices choices(ColorMap /*tag*/) { return {"viridis", "plasma", "inferno", "magma", "stars"}; }

static void declare(Section& s, TypeConfig& c) {
  s.key("mass", c.mass, "The mass of every particle of this type. It overrides a file's masses.")
      .in(dim::mass)
      .at_least(0)
      .otherwise("the file's, or 1 in lj units");
}

static void declare(Section& s, BoxConfig& c) {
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

static void declare(Section& s, PartConfig& c) {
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

static void declare(Section& s, LennardJonesPairConfig& c) {
  s.key("types", c.types, "Two types, by number or name.").required();
  s.key("epsilon", c.epsilon, "The depth of the well.").in(dim::energy).at_least(0).required();
  s.key("sigma", c.sigma, "Where the potential crosses zero.").in(dim::length).at_least(0).required();
  s.key("cutoff", c.cutoff, "This pair's cutoff.").in(dim::length).positive().otherwise("the term's");
}

static void declare(Section& s, LennardJonesConfig& c) {
  s.key("cutoff", c.cutoff, "Pairs at this distance or more do not interact.")
      .in(dim::length)
      .positive()
      .required();
  s.key("shift", c.shift, "Subtracts each pair's energy at its cutoff. Forces do not change.");
  s.key("tail", c.tail, "Adds the energy and pressure of a uniform fluid beyond the cutoff.");
  s.key("mixing", c.mixing,
        "The mean that gives sigma and the cutoff of an unlisted pair; epsilon's is geometric. With none, "
        "every pair must be listed.");
  s.key("coefficients", c.coefficients, "One entry for each pair of types.").required();
}

static void declare(Section& s, GravityConfig& c) {
  s.key("method", c.method, "direct sums every pair, and auto picks it.");
  s.key("softening", c.softening, "eps: a body's potential at its centre is -G m / eps.")
      .in(dim::length)
      .at_least(0);
  s.key("kernel", c.kernel, "The shape of the softening. The spline is exactly Newtonian beyond 2.8 eps.");
  s.key("G", c.constant, "The gravitational constant.")
      .in(dim::gravitational_constant)
      .positive()
      .otherwise("that of the units");
}

static void declare(Section& s, ForcesConfig& c) {
  s.key("lj", c.lj, "Lennard-Jones: 4 epsilon ((sigma / r)^12 - (sigma / r)^6).");
  s.key("gravity", c.gravity, "Newtonian gravity between all bodies, in open space.");
}

static void declare(Section& s, ThermostatConfig& c) {
  s.key("kind", c.kind, "langevin is the BAOAB scheme.").required();
  s.key("temperature", c.temperature, "The bath's temperature.").in(dim::temperature).at_least(0).required();
  s.key("damping", c.damping, "The time in which friction alone slows a particle by a factor e.")
      .in(dim::time)
      .positive()
      .required();
}

static void declare(Section& s, ScheduleConfig& c) {
  s.key("every", c.every, "When, during this stage.").required();
}

static void declare(Section& s, StageOutputConfig& c) {
  s.key("log", c.log, "With null, only the stage's end gets a row.").otherwise("the deck's").if_null([&c] {
    c.log.emplace();
  });
  s.key("snapshots", c.snapshots, "With null, the stage writes no frame.")
      .otherwise("the deck's")
      .if_null([&c] { c.snapshots.emplace(); });
  s.key("render", c.render, "With null, the stage draws no picture.").otherwise("the deck's").if_null([&c] {
    c.render.emplace();
  });
}

static void declare(Section& s, StageConfig& c) {
  s.key("name", c.name, "A name for the summary, and by which --set can reach this stage.");
  s.key("steps", c.steps, "The number of steps.").at_least(0).at_most(1e15);
  s.key("time", c.time, "The duration. The last step is shortened if dt does not divide it.")
      .in(dim::time)
      .at_least(0);
  s.key("dt", c.dt, "The time step.").in(dim::time).positive().required();
  s.key("integrator", c.integrator,
        "Two names for one method: velocity Verlet, or kick-drift-kick leapfrog.");
  s.key("thermostat", c.thermostat, "Holds the temperature.").otherwise("constant energy");
  s.key("output", c.output, "This stage's own schedules.");
  s.exactly_one_of({"steps", "time"});
}

static void declare(Section& s, LogConfig& c) {
  s.key("every", c.every, "When to write a row. The start and each stage's end get one too.");
}

static void declare(Section& s, SnapshotsConfig& c) {
  s.key("every", c.every, "When to write a frame.").required();
  s.key("format", c.format, "h5md writes trajectory.h5md.");
  s.key("fields", c.fields, "What a frame holds. Positions are always written.");
  s.key("precision", c.precision, "float32 halves the file.");
}

static void declare(Section& s, CheckpointConfig& c) {
  s.key("every", c.every, "When to write one, in simulated steps or time.");
  s.key("every_wall", c.every_wall, "The longest wall-clock time between two.");
  s.key("at_end", c.at_end, "Writes one at the end, so that the run can be lengthened.");
}

static void declare(Section& s, RenderConfig& c) {
  s.key("every", c.every, "When to draw a picture.").required();
  s.key("size", c.movie.size, "Width and height in pixels.")
      .at_least(smallest_picture)
      .at_most(largest_picture);
  s.key("fps", c.movie.fps, "Frames a second in movie.mp4, which needs ffmpeg.").at_least(0.01).at_most(1000);
}

static void declare(Section& s, OutputConfig& c) {
  s.key("log", c.log, "The totals in log.csv.");
  s.key("snapshots", c.snapshots, "Frames of the particles.").otherwise("none");
  s.key("checkpoint", c.checkpoint,
        "What --resume goes on from. A run that is told to stop always writes one.");
  s.key("final", c.final_state, "A file name for the end state, ending in .csv, .data or .h5md.")
      .otherwise("none");
  s.key("render", c.render, "Pictures in frames/, drawn as `view` says, with no display.").otherwise("none");
}

static void declare(Section& s, TypeStyleConfig& c) {
  s.key("color", c.color, "This type's colour.").otherwise("the next of the palette");
  s.key("radius", c.radius, "Of its spheres.")
      .in(dim::length)
      .positive()
      .otherwise("sigma / 2, or from the spacing");
  s.key("brightness", c.brightness, "Its light for each unit of mass, in the glow.")
      .at_least(0)
      .at_most(1e12);
  s.key("visible", c.visible, "Whether it is drawn.");
}

static void declare(Section& s, CameraConfig& c) {
  s.key("center", c.center, "The point looked at.").in(dim::length).otherwise("the middle of the system");
  s.key("span", c.span, "The length that fills the picture's shorter side, at the centre.")
      .in(dim::length)
      .positive()
      .otherwise("enough for the system");
  s.key("azimuth", c.azimuth, "Where the eye is: degrees from +x toward +y.");
  s.key("elevation", c.elevation, "Degrees above the xy plane; z is up.").at_least(-90).at_most(90);
  s.key("field_of_view", c.field_of_view, "Degrees across the shorter side; 0 is orthographic.")
      .at_least(0)
      .at_most(100);
  s.key("spin", c.spin, "Degrees added to the azimuth for each frame of a movie.")
      .at_least(-360)
      .at_most(360);
}

static void declare(Section& s, SliceConfig& c) {
  s.key("normal", c.normal, "Particles on this side of the plane are hidden.");
  s.key("point", c.point, "A point of the plane.").in(dim::length).otherwise("the middle of the system");
  s.key("thickness", c.thickness, "Shows only a slab this thick, centred on the plane.")
      .in(dim::length)
      .positive()
      .otherwise("a half space");
}

static void declare(Section& s, ViewConfig& c) {
  s.key("look", c.look, "Shaded spheres, or light that adds up.")
      .otherwise("glow for gravity with 100 bodies or more");
  s.key("color", c.color, "type, a field such as speed, or in the glow surface_density.").otherwise("type");
  s.key("map", c.map,
        "The colour map. All are perceptually uniform but stars, which runs from cool orange to hot blue.")
      .otherwise("inferno for surface density, plasma for other glows, else viridis");
  s.key("range", c.range, "The values at the two ends of the map.").otherwise("follows the values");
  s.key("log", c.logarithmic, "Whether the map is logarithmic.")
      .otherwise("for a range of more than two decades");
  s.key("types", c.types, "How to draw each type, by number or name.");
  s.key("sphere_scale", c.sphere_scale, "Multiplies every radius.").positive().at_most(1e6);
  s.key("exposure", c.exposure, "Each unit doubles the glow's light.").at_least(-40).at_most(40);
  s.key("smoothing", c.smoothing, "0 shows the glow's every body, and 1 a smooth density.")
      .at_least(0)
      .at_most(1)
      .otherwise("more for more bodies");
  s.key("background", c.background, "The colour behind the spheres.").otherwise("dark slate");
  s.key("box", c.box, "Draws the box's outline.");
  s.key("legend", c.legend, "Draws the legend, the time and a scale bar.");
  s.key("antialias", c.antialias, "Draws spheres with four samples a pixel.")
      .otherwise("on, except in a window with no GPU");
  s.key("camera", c.camera, "From where.");
  s.key("slice", c.slice, "Cuts the system open.").otherwise("none");
}

static void declare(Section& s, Config& c) {
  s.key("units", c.units, "The units of bare numbers and of all output.").required();
  s.key("seed", c.seed, "Fixes every random number.").at_least(0);
  s.key("types", c.types, "Types by number or name. Names take the unused numbers in order, from 1.");
  s.key("box", c.box, "Changes to the box that the parts bring.");
  s.key("system", c.system, "One part or a list of parts, each a builder or a file with its modifiers.")
      .required();
  s.key("forces", c.forces, "The terms, which add up.").required();
  s.key("run", c.run, "Stages, in order. Step and time run on across them.");
  s.key("output", c.output, "What a run writes.");
  s.key("view", c.view, "How the window, mote render and output.render draw the system.");
  s.key("sweep", c.sweep, "A grid of jobs: one for each combination of the variables' values.");
}

void read_config(const Document& deck, DeckReader& reader, Config& config) {
  // Without valid units, every quantity would get an error of its own. Any physical system will check them.
  config.units = UnitSystem::real;
  reader.within("", deck, [&] { Codec<Config>::read(deck, {}, reader, config); });
}

Document write_config(const Config& config) { return Codec<Config>::write(config); }

void read_view(const Document& view, DeckReader& reader, ViewConfig& config) {
  reader.within("view", view, [&] { Codec<ViewConfig>::read(view, {}, reader, config); });
}

Document write_view(const ViewConfig& config) { return Codec<ViewConfig>::write(config); }

Document deck_schema() {
  Document schema = Document::map();
  schema.add("$schema", Document::text("http://json-schema.org/draft-07/schema#"));
  schema.add("title", Document::text("Mote deck"));
  Document keys = Codec<Config>::schema({});
  for (size_t i = 0; i < keys.items.size(); ++i) schema.add(keys.keys[i], std::move(keys.items[i]));
  return schema;
}

}  // namespace mote
