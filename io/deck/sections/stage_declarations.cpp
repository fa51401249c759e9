// The keys of `run`.
#include "io/deck/sections/sections.hpp"
#include "sim/base/names.hpp"
#include "sim/keys/force_codecs.hpp"

namespace mote {

static Choices choices(ThermostatKind /*tag*/) { return {"langevin", "bussi", "nose_hoover"}; }
static Choices choices(Coupling /*tag*/) { return {"isotropic", "axes", "triclinic", "semi_isotropic"}; }
static Choices choices(BarostatKind /*tag*/) { return {"mtk", "cell_rescaling"}; }
static Choices choices(IntegratorIndex /*tag*/) {
  Choices names;
  for (const IntegratorKind& kind : integrator_kinds()) names.push_back(kind.name);
  return names;
}
static Choices choices(Collisions /*tag*/) { return {"none", "merge"}; }

static void declare(Section& s, ThermostatConfig& c) {
  s.key("kind", c.kind,
        "langevin is the BAOAB scheme, bussi stochastic rescaling, and nose_hoover a chain of three, which a "
        "group cannot have.")
      .required();
  s.key("temperature", c.temperature, "The bath's temperature.").in(dim::temperature).at_least(0).required();
  s.key("damping", c.damping,
        "The time in which it acts. langevin's friction slows a particle by a factor e in it.")
      .in(dim::time)
      .positive()
      .required();
}

static void declare(Section& s, GroupThermostatConfig& c) {
  s.key("group", c.group, "The log's column heat_GROUP has the energy that it has been given in this stage.")
      .required();
  declare(s, static_cast<ThermostatConfig&>(c));
}

static void declare(Section& s, SubstepConfig& c) {
  s.key("max_distance", c.max_distance, "No particle should move farther in one substep.")
      .in(dim::length)
      .positive()
      .required();
}

static void declare(Section& s, RecoilConfig& c) {
  s.key("group", c.group, "Usually of one atom.").required();
  s.key("energy", c.energy, "The kinetic energy that each of its particles then has.")
      .in(dim::energy)
      .positive()
      .required();
  s.key("direction", c.direction, "Its length does not matter.").required();
}

static void declare(Section& s, StrainConfig& c) {
  for (size_t k = 0; k < c.components.size(); ++k)
    s.key(strain_names.at(k), c.components.at(k),
          k < 3 ? "This axis grows by this share." : "The first axis slides by this share of the second.")
        .at_least(-0.9)
        .at_most(10);
}

static void declare(Section& s, TemperingConfig& c) {
  s.key("highest", c.highest, "The last copy's temperature. The first has the thermostat's.")
      .in(dim::temperature)
      .positive()
      .required();
  s.key("between", c.between, "Those of the copies in between, rising.")
      .in(dim::temperature)
      .positive()
      .otherwise("each the same factor above the last");
  s.key("every", c.every, "Steps between rounds of exchanges.").at_least(1).at_most(1e15);
}

static void declare(Section& s, PressureConfig& c) {
  s.key("pressure", c.pressure, "Along every periodic axis that is not deformed.")
      .in(dim::pressure)
      .otherwise("only x, y or z change");
  for (size_t axis = 0; axis < 3; ++axis)
    s.key(strain_names.at(axis), c.along.at(axis), "The pressure along this axis.").in(dim::pressure);
  s.key("coupling", c.coupling,
        "Whether the axes change together, each alone, with the tilts free too, or x and y together and z "
        "alone.")
      .otherwise("isotropic, or axes with x, y or z");
}

static void declare(Section& s, BarostatConfig& c) {
  s.key("kind", c.kind,
        "mtk is a piston with inertia. cell_rescaling is stochastic, and is safe far from equilibrium.")
      .otherwise("mtk");
  declare(s, static_cast<PressureConfig&>(c));
  s.key("bulk_modulus", c.bulk_modulus,
        "For cell_rescaling: a rough value, which with damping sets only how fast the box responds.")
      .in(dim::pressure)
      .positive()
      .otherwise("water's, in real and metal units");
  s.key("damping", c.damping, "The time in which it acts, as in LAMMPS: about 1000 steps.")
      .in(dim::time)
      .positive()
      .required();
}

static void declare(Section& s, StrainRateConfig& c) {
  s.key("engineering_rate", c.engineering_rate,
        "The length grows by this share of its first value in unit time.")
      .in(dim::rate);
  s.key("true_rate", c.true_rate,
        "It grows by this share of its present value. For shear the two are the same.")
      .in(dim::rate);
  s.exactly_one_of({"engineering_rate", "true_rate"});
}

static void declare(Section& s, DeformConfig& c) {
  for (size_t k = 0; k < c.rates.size(); ++k)
    s.key(strain_names.at(k), c.rates.at(k),
          k < 3 ? "Stretches this axis." : "Shears: the first axis slides as the second rises.");
}

static void declare(Section& s, MoveConfig& c) {
  s.key("group", c.group, "Its particles ignore their forces.").required();
  s.key("velocity", c.velocity, "They all move at this.").in(dim::velocity).required();
}

static void declare(Section& s, PushConfig& c) {
  s.key("group", c.group, "A group, or all.").required();
  s.key("force", c.force, "On each of its particles.").in(dim::force).required();
}

static void declare(Section& s, MinimizeConfig& c) {
  s.key("force", c.force, "The stage ends when no force is above this.").in(dim::force).positive();
  s.key("box", c.box, "Relaxes the box too, to this pressure.").otherwise("it is fixed");
}

static void declare_stage_forces(Section& s, std::optional<StageForcesConfig>& own) {
  const auto section_of = [](ForcesConfig& terms) {
    Section section;
    declare_stage_terms(section, terms);
    return section;
  };
  const auto read = [=, &own](const Document& value, DeckReader& reader) {
    section_of(own.emplace().given).read(value, reader);
    for (size_t k = 0; k < value.keys.size(); ++k) {
      if (value.items[k].is_null())
        own->given.terms.erase(own->removed.emplace_back(lowercase(value.keys[k])));
    }
  };
  const auto write = [=, &own] {
    if (!own) return Document();
    Document map = section_of(own->given).write();
    for (const std::string& key : own->removed) map.add(key, {});
    return map;
  };
  const auto schema = [] {
    return schema_of_type("object").add("x-kind", Document::text("terms, as in `forces`"));
  };
  s.custom_key(
      "forces",
      "Each replaces the deck's term of that name for this stage, and null removes it. Of gravity's terms, "
      "only migration and friction can change.",
      read, write, schema);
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
  s.key("eta", c.eta,
        "The share by which a body's acceleration may change in one of its steps. With a cosmology, a step "
        "is at most this times the root of the softening over the acceleration.")
      .positive()
      .at_most(1)
      .otherwise("0.1, or with a cosmology 0.2");
  s.key("levels", c.levels, "How many steps there are to choose from: dt, dt / 2, and so on.")
      .at_least(1)
      .at_most(30)
      .otherwise("8, or with a cosmology 16");
}

static void declare(Section& s, UntilConfig& c) {
  declare_length(s, "escape", c.escape,
                 "A body is this far from the centre of mass, or with hybrid from the central body.");
  declare_length(s, "encounter", c.encounter, "Two bodies come this close, between steps too.");
  s.key("bodies", c.bodies, "Merging or removal leaves this many bodies or fewer.").at_least(1);
  s.key("energy_error", c.energy_error, "The energy error since the stage began has passed this.").positive();
  s.key("every", c.every,
        "Steps between tests of escape and energy_error. hybrid tests escape at every step.")
      .at_least(1)
      .at_most(1e15);
}

static void declare(Section& s, RemovalConfig& c) {
  s.key("beyond", c.beyond, "The distance from the centre of mass, or with hybrid from the central body.")
      .in(dim::length)
      .positive()
      .required();
  s.key("every", c.every, "Steps between tests.").at_least(1).at_most(1e15);
}

static void declare(Section& s, MassLossConfig& c) {
  s.key("file", c.file, "A table with the columns initial_mass, age and mass.").required();
  s.key("time_unit", c.time_unit, "The unit of its ages, such as 1 Myr.").in(dim::time).positive().required();
  s.key("mass_unit", c.mass_unit, "That of its masses.").in(dim::mass).positive();
  s.key("every", c.every, "The time between changes of the masses.").in(dim::time).positive().required();
}

static void declare(Section& s, MegnoConfig& c) {
  s.key("displace", c.displace, "The tangent vector starts along x of the body with this id.")
      .otherwise("it has a part along every coordinate");
}

static void declare_integrator(Section& s, StageConfig& c) {
  using Kind = Codec<IntegratorIndex>;
  const auto read = [&c](const Document& value, DeckReader& reader) {
    Kind::read(value, {}, reader, c.integrator);
    c.names_integrator = true;
  };
  s.custom_key(
      "integrator",
      "verlet and leapfrog are two names for one method. brownian has no inertia, and takes its friction "
      "from a langevin thermostat. The others are for gravity alone, and comoving is what leapfrog becomes "
      "with a cosmology. Masses that pull "
      "each other with no softening have no default.",
      read, [&c] { return Kind::write(c.integrator); }, [] { return Kind::schema({}); });
}

void declare(Section& s, StageConfig& c) {
  s.key("name", c.name, "A name for the summary, and by which --set can reach this stage.");
  s.key("steps", c.steps,
        "The number of steps. Give this or time; a minimisation takes at most 10000 by default.")
      .at_least(0)
      .at_most(1e15);
  s.key("time", c.time, "The duration. The last step is shortened if dt does not divide it.")
      .in(dim::time)
      .at_least(0);
  s.key("redshift", c.redshift, "With a cosmology, in place of time: the stage ends here.").at_least(-0.99);
  s.key("scale_factor", c.scale_factor, "Likewise.").positive();
  s.key("dlna", c.dlna, "With a cosmology: the longest step, in the logarithm of the scale factor.")
      .positive()
      .at_most(0.5)
      .otherwise("0.025, unless the stage has both an end and steps");
  s.key("dt", c.dt, "The time step. With adaptive, blocks, hermite or ias15, the longest.")
      .in(dim::time)
      .positive()
      .otherwise("required, except for hermite, ias15, minimize and a cosmology");
  declare_integrator(s, c);
  s.key("blocks", c.blocks, "Gives each body of a leapfrog stage a step of its own.")
      .otherwise("one step for all, except with a cosmology");
  s.key("adaptive", c.substeps, "Divides each step as finely as the fastest particle needs.")
      .otherwise("whole steps");
  s.key("eta", c.eta, "For hermite: a step is sqrt(eta times Aarseth's ratio).")
      .positive()
      .at_most(1)
      .otherwise("0.01");
  s.key("epsilon", c.epsilon, "For ias15: the tolerance that sets the step.")
      .at_least(1e-14)
      .at_most(1e-2)
      .otherwise("1e-9");
  s.key("collisions", c.collisions, "With merge, bodies that touch become one.").otherwise("none");
  s.key("remove", c.remove, "Takes out escapers, and lists them in escapers.csv.");
  declare_length(s, "log_encounters", c.log_encounters,
                 "Lists in encounters.csv each approach within this distance.");
  s.key("mass_loss", c.mass_loss, "Stars lose mass as they age.");
  s.key("megno", c.megno, "For ias15 and whfast: logs this indicator of chaos. Give {}.");
  s.key("backward", c.backward, "For gravity alone: time runs backward in this stage.").otherwise("false");
  s.key("regularize", c.regularize,
        "For hermite: follows binaries and small multiples by a method of their own.")
      .otherwise("true");
  s.key("until", c.until, "Ends the stage early when any of these holds.");
  s.key("max_energy_error", c.max_energy_error,
        "For gravity alone: the run stops with an error when the stage's energy error passes this.")
      .positive()
      .otherwise("0.05");
  s.key("allow_unresolved", c.allow_unresolved,
        "For whfast: goes on through encounters, moons and pericentres that dt cannot follow, and gets them "
        "wrong.")
      .otherwise("false");
  s.key("thermostat", c.thermostat, "Holds the temperature.").otherwise("constant energy");
  s.key("group_thermostats", c.group_thermostats,
        "In place of thermostat: langevin or bussi, each on one group.");
  s.key("heat_drive", c.heat_drive, "Drives a heat current, for the conductivity. It is an inverse length.")
      .in({.length = -1});
  s.key("tempering", c.tempering,
        "Parallel tempering: the copies have rising temperatures, and neighbours trade particles.");
  s.key("barostat", c.barostat, "Holds the pressure.").otherwise("a fixed box");
  s.key("deform", c.deform, "Strains the box and all in it at a given rate.");
  s.key("strain", c.strain, "Strains the box and all in it once, as the stage begins.");
  s.key("minimize", c.minimize, "Makes this stage a descent to the nearest minimum, by FIRE.");
  declare_length(s, "max_move", c.max_move, "Slows any particle that would move farther in one step.")
      .otherwise("none, or 0.1 for minimize");
  s.key("remove_momentum", c.remove_momentum,
        "Stops the centre of mass as the stage begins. A langevin stage leaves it drifting.")
      .otherwise("false");
  s.key("hold", c.hold, "Groups that stand still.");
  s.key("move", c.move, "Groups that move at a given velocity.");
  s.key("push", c.push, "Groups that feel an added force.");
  s.key("recoil", c.recoil, "Starts a cascade as the stage begins. It needs adaptive.");
  declare_stage_forces(s, c.forces);
  s.key("output", c.output, "This stage's own schedules.");
}

}  // namespace mote
