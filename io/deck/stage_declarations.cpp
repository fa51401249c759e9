// The keys of `run`.
#include "io/deck/codecs.hpp"
#include "io/deck/sections.hpp"

namespace mote {

static Choices choices(ThermostatKind /*tag*/) { return {"langevin"}; }
static Choices choices(IntegratorKind /*tag*/) {
  return {"verlet", "leapfrog", "hermite", "ias15", "whfast"};
}
static Choices choices(Collisions /*tag*/) { return {"none", "merge"}; }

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

void declare(Section& s, StageConfig& c) {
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

}  // namespace mote
