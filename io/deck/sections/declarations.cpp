// The deck's keys. Defaults are the member initialisers in sim's *config.hpp files.
#include "io/deck/sections/declarations.hpp"

#include "io/deck/sections/sections.hpp"
#include "sim/base/unit_names.hpp"
#include "sim/keys/codecs.hpp"
#include "sim/model/hydrogens.hpp"
#include "sim/run/copies.hpp"

namespace mote {

static Choices choices(UnitSystem /*tag*/) { return unit_system_names(); }

static Choices choices(HeldBonds /*tag*/) { return {"none", "hydrogen", "all"}; }

static void declare(Section& s, TypeConfig& c) {
  s.key("mass", c.mass, "The mass of every particle of this type. It overrides a file's masses.")
      .in(dim::mass)
      .at_least(0)
      .otherwise("the file's, or 1 in lj units");
  s.key("charge", c.charge, "In elementary charges, or reduced units. It overrides a file's charges.")
      .otherwise("the file's, or 0");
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

static void declare(Section& s, ConstraintsConfig& c) {
  s.key("water", c.water, "Keeps every water molecule rigid, by SETTLE.");
  s.key("bonds", c.bonds, "Which other bonds keep their lengths, by SHAKE and RATTLE.");
  declare_length(s, "oh", c.oh, "The length of water's bonds.").otherwise("their r0, or else as they are");
  s.key("hoh", c.hoh, "The angle between them, in degrees.")
      .at_least(10)
      .at_most(170)
      .otherwise("its theta0, or else as it is");
}

static void declare(Section& s, Config& c) {
  s.key("units", c.units, "The units of bare numbers and of all output.").required();
  s.key("seed", c.seed, "Fixes every random number.").at_least(0);
  s.key("dimensions", c.dimensions,
        "With 2, the particles stay in a plane of constant z, and a volume is an area.")
      .at_least(2)
      .at_most(3)
      .otherwise("3, but a flat system must say which");
  s.key("cosmology", c.cosmology, "Makes the run comoving: its periodic box expands with this universe.")
      .otherwise("that of a cosmological Gadget file, which also gives the keys that are left out; or none");
  s.key("types", c.types, "Types by number or name. Names take the unused numbers in order, from 1.");
  s.key("box", c.box, "Changes to the box that the parts bring.");
  s.key("system", c.system, "One part or a list of parts, each a builder or a file with its modifiers.")
      .required();
  s.key("groups", c.groups, "Named selections, made once at the start.");
  s.key("forces", c.forces, "The terms, which add up.").required();
  s.key("constraints", c.constraints, "Distances that never change.")
      .otherwise("none, but built-in water and a topology's are rigid");
  s.key("hydrogen_mass", c.hydrogen_mass,
        "Each bonded hydrogen takes mass from its atom to weigh this much. Rigid water is left alone.")
      .in(dim::mass)
      .positive()
      .at_most(heaviest_hydrogen)
      .otherwise("as it is");
  s.key("run", c.run, "Stages, in order. Step and time run on across them.");
  s.key("output", c.output, "What a run writes.");
  s.key("observe", c.observe, "Observables, each written to a CSV file of its own.");
  s.key("view", c.view, "How the window, mote render and output.render draw the system.");
  s.key("sweep", c.sweep, "A grid of jobs: one for each combination of the variables' values.");
  s.key("copies", c.copies,
        "Independent replicas, each with a seed of its own, in one folder and the same launches.")
      .at_least(1)
      .at_most(max_copies)
      .otherwise("one system");
}

void read_config(const Document& deck, DeckReader& reader, Config& config) {
  // Without valid units, every quantity would get an error of its own. Any physical system will check them.
  config.units = UnitSystem::real;
  reader.follow(config.cosmology);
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
