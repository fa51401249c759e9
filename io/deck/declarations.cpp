// The deck's keys. Defaults are the member initialisers in sim/config.hpp.
#include "io/deck/declarations.hpp"

#include "io/deck/codecs.hpp"
#include "io/deck/sections.hpp"

namespace mote {

static Choices choices(UnitSystem /*tag*/) { return {"lj", "metal", "real", "nbody", "solar", "galactic"}; }
static Choices choices(Mixing /*tag*/) { return {"arithmetic", "geometric", "none"}; }
static Choices choices(ExternalKind /*tag*/) {
  return {"point_mass", "plummer", "hernquist", "nfw", "miyamoto_nagai", "logarithmic"};
}
static Choices choices(GravityMethod /*tag*/) { return {"auto", "direct", "fmm"}; }
static Choices choices(SofteningKernel /*tag*/) { return {"plummer", "spline", "none"}; }
static Choices choices(ThermostatKind /*tag*/) { return {"langevin"}; }
static Choices choices(IntegratorKind /*tag*/) {
  return {"verlet", "leapfrog", "hermite", "ias15", "whfast"};
}
static Choices choices(Collisions /*tag*/) { return {"none", "merge"}; }
static Choices choices(ObservableKind /*tag*/) { return {observable_names.begin(), observable_names.end()}; }
static Choices choices(SnapshotFormat /*tag*/) { return {"h5md", "gadget"}; }
static Choices choices(SnapshotField /*tag*/) { return {"position", "velocity", "force", "energy"}; }
static Choices choices(SnapshotPrecision /*tag*/) { return {"float64", "float32"}; }
static void declare(Section& s, TypeConfig& c) {
  s.key("mass", c.mass, "The mass of every particle of this type. It overrides a file's masses.")
      .in(dim::mass)
      .at_least(0)
      .otherwise("the file's, or 1 in lj units");
  s.key("softening", c.softening, "Its gravitational softening. A pair has the larger of its two.")
      .in(dim::length)
      .at_least(0)
      .otherwise("the term's");
  s.key("radius", c.radius, "At which its bodies touch, for merging. It overrides a part's radii.")
      .in(dim::length)
      .at_least(0)
      .otherwise("the part's, or 0");
  s.key("gadget", c.gadget,
        "Its particle type in Gadget snapshots. Most tools take 1 to 3 for dark matter and 4 for stars.")
      .at_least(0)
      .at_most(5)
      .otherwise("from its name");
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
  s.key("method", c.method,
        "direct sums every pair; fmm is the fast multipole method. auto takes fmm above 50,000 bodies with "
        "mass.");
  s.key("accuracy", c.accuracy,
        "For fmm: the relative L2 error of the accelerations, which the run measures.")
      .at_least(1e-6)
      .at_most(0.1);
  s.key("softening", c.softening, "eps: a body's potential at its centre is -G m / eps.")
      .in(dim::length)
      .at_least(0);
  s.key("kernel", c.kernel, "The shape of the softening. The spline is exactly Newtonian beyond 2.8 eps.");
  s.key("G", c.constant, "The gravitational constant.")
      .in(dim::gravitational_constant)
      .positive()
      .otherwise("that of the units");
}

static void declare(Section& s, ExternalConfig& c) {
  s.key("kind", c.kind, "The formulas are in gravity.md.").required();
  s.key("mass", c.mass, "For all but logarithmic. NFW's is 4 pi rho0 scale^3.").in(dim::mass).positive();
  s.key("scale", c.scale, "For plummer, hernquist and nfw; the core radius of logarithmic.")
      .in(dim::length)
      .at_least(0);
  s.key("a", c.a, "miyamoto_nagai's radial scale.").in(dim::length).at_least(0);
  s.key("b", c.b, "miyamoto_nagai's vertical scale.").in(dim::length).positive();
  s.key("speed", c.speed, "logarithmic's circular speed far out.").in(dim::velocity).positive();
  s.key("q", c.flattening, "logarithmic's flattening along z.").positive().otherwise("1");
  s.key("center", c.center, "Where it is fixed.").in(dim::length);
}

static void declare(Section& s, ForcesConfig& c) {
  s.key("lj", c.lj, "Lennard-Jones: 4 epsilon ((sigma / r)^12 - (sigma / r)^6).");
  s.key("gravity", c.gravity, "Newtonian gravity between all bodies, in open space.");
  s.key("external", c.external, "Fixed gravitational potentials, which add up.");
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

static void declare(Section& s, BlockStepsConfig& c) {
  s.key("eta", c.eta, "The share by which a body's acceleration may change in one of its steps.")
      .positive()
      .at_most(1);
  s.key("levels", c.levels, "How many steps there are to choose from: dt, dt / 2, and so on.")
      .at_least(1)
      .at_most(30);
}

static void declare(Section& s, UntilConfig& c) {
  s.key("escape", c.escape, "A body is this far from the centre of mass.").in(dim::length).positive();
  s.key("encounter", c.encounter, "Two bodies come this close, between steps too.")
      .in(dim::length)
      .positive();
  s.key("bodies", c.bodies, "Merging leaves this many bodies or fewer.").at_least(1);
  s.key("energy_error", c.energy_error, "The energy has changed by this share since the stage began.")
      .positive();
  s.key("every", c.every, "Steps between tests of escape and energy_error.").at_least(1).at_most(1e15);
}

static void declare(Section& s, StageConfig& c) {
  s.key("name", c.name, "A name for the summary, and by which --set can reach this stage.");
  s.key("steps", c.steps, "The number of steps.").at_least(0).at_most(1e15);
  s.key("time", c.time, "The duration. The last step is shortened if dt does not divide it.")
      .in(dim::time)
      .at_least(0);
  s.key("dt", c.dt, "The time step. With blocks, hermite or ias15, the longest.")
      .in(dim::time)
      .positive()
      .otherwise("required, except for hermite and ias15");
  s.key("integrator", c.integrator,
        "verlet and leapfrog are two names for one method. The others are for gravity alone.");
  s.key("blocks", c.blocks, "Gives each body of a leapfrog stage a step of its own.")
      .otherwise("one step for all");
  s.key("eta", c.eta, "For hermite: a step is sqrt(eta times Aarseth's ratio).")
      .positive()
      .at_most(1)
      .otherwise("0.01");
  s.key("epsilon", c.epsilon, "For ias15: the tolerance that sets the step.")
      .at_least(1e-14)
      .at_most(1e-2)
      .otherwise("1e-9");
  s.key("collisions", c.collisions, "With merge, bodies that touch become one.").otherwise("none");
  s.key("until", c.until, "Ends the stage early when any of these holds.");
  s.key("thermostat", c.thermostat, "Holds the temperature.").otherwise("constant energy");
  s.key("output", c.output, "This stage's own schedules.");
  s.exactly_one_of({"steps", "time"});
}

static void declare(Section& s, LogConfig& c) {
  s.key("every", c.every, "When to write a row. The start and each stage's end get one too.")
      .otherwise("100 steps; with hermite, ias15 or whfast, a few hundred times in the run");
}

static void declare(Section& s, SnapshotsConfig& c) {
  s.key("every", c.every, "When to write a frame.").required();
  s.key("format", c.format, "h5md writes trajectory.h5md, and gadget snapshot_0000.hdf5 and so on.")
      .otherwise("gadget for gravity alone, else h5md");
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
  s.key("final", c.final_state, "A file name for the end state, ending in .csv, .data, .h5md or .hdf5.")
      .otherwise("none");
  s.key("render", c.render, "Pictures in frames/, drawn as `view` says, with no display.").otherwise("none");
}

static void declare(Section& s, ObservableConfig& c) {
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

static void declare(Section& s, Config& c) {
  s.key("units", c.units, "The units of bare numbers and of all output.").required();
  s.key("seed", c.seed, "Fixes every random number.").at_least(0);
  s.key("types", c.types, "Types by number or name. Names take the unused numbers in order, from 1.");
  s.key("box", c.box, "Changes to the box that the parts bring.");
  s.key("system", c.system, "One part or a list of parts, each a builder or a file with its modifiers.")
      .required();
  s.key("groups", c.groups, "Named selections, made once at the start.");
  s.key("forces", c.forces, "The terms, which add up.").required();
  s.key("run", c.run, "Stages, in order. Step and time run on across them.");
  s.key("output", c.output, "What a run writes.");
  s.key("observe", c.observe, "Observables, each written to a CSV file of its own.");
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
