// The keys of `forces`.
#include "io/deck/schema/material_codecs.hpp"
#include "io/deck/schema/sections.hpp"
#include "kernels/manybody/tersoff.hpp"
#include "sim/parameters/bonded_table.hpp"

namespace mote {

static Choices choices(WallKind /*tag*/) { return {"lj93", "lj126", "harmonic"}; }
static Choices choices(WallSide /*tag*/) { return {"low", "high"}; }
static Choices choices(ExternalKind /*tag*/) {
  return {"point_mass", "plummer", "hernquist", "nfw", "miyamoto_nagai", "logarithmic"};
}
static Choices choices(CoulombMethod /*tag*/) { return {"pme", "reaction_field", "direct"}; }
static Choices choices(GravityMethod /*tag*/) { return {"auto", "direct", "fmm"}; }
static Choices choices(SofteningKernel /*tag*/) { return {"plummer", "spline", "none"}; }

static Choices choices(ForceSource /*tag*/) {
  return {"bonds", "angles", "dihedrals", "impropers", "charges", "pair_coefficients"};
}

static void declare_elements(Section& s, Named<std::string>& elements) {
  s.key("elements", elements, "Each type's element in the file, or none to leave it out.")
      .otherwise("the type's name, or the file's only element");
}

static void declare(Section& s, EamConfig& c) {
  s.key("file", c.file, "A funcfl, setfl or Finnis-Sinclair file.");
  s.key("files", c.files, "A funcfl file for each type.");
  declare_elements(s, c.elements);
  declare_potential_units(s, c.units);
  s.key("extrapolate", c.extrapolate,
        "Past the table's last density, the embedding energy goes on in a straight line. Otherwise the run "
        "stops.");
  s.exactly_one_of({"file", "files"});
}

static void declare(Section& s, ThreeBodyConfig& c) {
  s.key("file", c.file, "In LAMMPS's format.").required();
  declare_elements(s, c.elements);
  declare_potential_units(s, c.units);
  s.key("file_style", c.file_style,
        "The LAMMPS style that the file is for, if its name or comments suggest another.")
      .otherwise("this term's");
}

static void declare_bonded_parameters(Section& s, const BondedStyles& styles, BondedParameters& c,
                                      const char* otherwise) {
  const auto schema = [&styles] {
    Document names = Document::list();
    for (const std::string& name : styles.names) names.items.push_back(Document::text(name));
    return Document::map().add("enum", std::move(names));
  };
  s.custom_key(
       "style", "The formulas are in materials.md and molecules.md.",
       [&](const Document& value, DeckReader& /*reader*/) { c.style = read_choice(value, styles.names); },
       [&] { return c.style ? Document::text(styles.names[*c.style]) : Document(); }, schema)
      .otherwise(otherwise);
  for (size_t k = 0; k < styles.parameters.size(); ++k) {
    const BondedStyles::Parameter& parameter = styles.parameters[k];
    s.key(parameter.name, c.values.at(k), parameter.help)
        .in(dimension_of(parameter.energy, parameter.length))
        .at_least(parameter.least)
        .at_most(parameter.most)
        .otherwise(otherwise);
  }
}

namespace {

template <const BondedStyles& (*Styles)()>
struct BondedEntryForm : BondedEntryConfig {
  friend void declare(Section& s, BondedEntryForm& c) {
    s.key("type", c.type, "By number or label.").required();
    declare_bonded_parameters(s, Styles(), c, "the term's");
  }
};

template <const BondedStyles& (*Styles)()>
struct BondedForm : BondedParameters {
  std::vector<BondedEntryForm<Styles>> entries;

  friend void declare(Section& s, BondedForm& c) {
    declare_bonded_parameters(s, Styles(), c, "each type's own");
    s.key("coefficients", c.entries, "An entry for each type that differs from the term's own values.")
        .otherwise("the data file's, if the term has no values");
  }
};

template <const BondedStyles& (*Styles)()>
void declare_interactions(Section& s, std::optional<BondedConfig>& term, const char* help) {
  using Form = BondedForm<Styles>;
  const auto read = [&term](const Document& value, DeckReader& reader) {
    Form form;
    Codec<Form>::read(value, {}, reader, form);
    term = {form, {form.entries.begin(), form.entries.end()}};
  };
  const auto write = [&term] {
    if (!term) return Document();
    Form form{*term};
    for (const BondedEntryConfig& entry : term->coefficients) form.entries.push_back({entry});
    return Codec<Form>::write(form);
  };
  s.custom_key(Styles().noun + "s", help, read, write, [] { return Codec<Form>::schema({}); });
}

}  // namespace

static void declare(Section& s, SpecialConfig& c) {
  const auto factors = [&s](const char* name, Vec3d& values, bool& is_given, const char* help) {
    static const Rules rules{.minimum = 0, .maximum = 1};
    const auto read = [&values, &is_given](const Document& value, DeckReader& reader) {
      Codec<Vec3d>::read(value, rules, reader, values);
      is_given = true;
    };
    s.custom_key(
         name, help, read,
         [&values, &is_given] { return is_given ? Codec<Vec3d>::write(values) : Document(); },
         [] { return Codec<Vec3d>::schema(rules); })
        .otherwise("zeros, if the other's are zeros or this has no term");
  };
  factors("lj", c.lj, c.has_lj, "Factors on every pair term, for particles one, two and three bonds apart.");
  factors("coulomb", c.coulomb, c.has_coulomb, "The same for Coulomb's law.");
  s.key("count_twice", c.count_twice,
        "Allows factors for pairs that a FENE bond's core or a CHARMM dihedral's weight already serves.");
}

static void declare(Section& s, CoulombConfig& c) {
  s.key("method", c.method, "pme is smooth particle-mesh Ewald. direct sums every pair of an open system.");
  s.key("cutoff", c.cutoff, "Of the pairs that are summed one by one. direct has none.")
      .in(dim::length)
      .positive()
      .otherwise("lj's");
  s.key("accuracy", c.accuracy,
        "For pme: the relative RMS error of the Coulomb forces, which the run measures. Below 1e-5, the "
        "default precision is double.")
      .at_least(1e-9)
      .at_most(1e-2)
      .otherwise("1e-4");
  s.key("epsilon_rf", c.epsilon_rf, "For reaction_field: the relative permittivity beyond the cutoff.")
      .at_least(1)
      .at_most(1e30)
      .otherwise("78");
  s.key("dielectric", c.dielectric, "The relative permittivity, which divides every Coulomb force.")
      .at_least(1e-6)
      .at_most(1e6);
}

static void declare(Section& s, WallConfig& c) {
  s.key("kind", c.kind, "The formulas are in materials.md.");
  s.key("axis", c.axis, "The wall lies across it.").required();
  s.key("side", c.side, "low lies below the particles.").required();
  s.key("position", c.position, "Along the axis.").in(dim::length).otherwise("that face of the box");
  s.key("epsilon", c.epsilon, "The strength. A harmonic wall's is for each length squared, as a bare number.")
      .in(dim::energy)
      .at_least(0)
      .required();
  s.key("sigma", c.sigma, "For lj93 and lj126.").in(dim::length).positive();
  s.key("cutoff", c.cutoff, "The energy is zero from here on.").in(dim::length).positive().required();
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

void declare_short_range_terms(Section& s, ForcesConfig& c) {
  declare_pair_terms(s, c);
  s.key("eam", c.eam, "The embedded-atom method.");
  s.key("sw", c.sw, "Stillinger-Weber.");
  s.key("tersoff", c.tersoff, "Tersoff's bond-order potential.");
  s.key("coulomb", c.coulomb, "Forces between charges.");
  declare_interactions<bond_styles>(s, c.bonds, "Forces along the system's bonds.");
  declare_interactions<angle_styles>(s, c.angles, "Forces that bend its angles.");
  declare_interactions<dihedral_styles>(s, c.dihedrals, "Forces that twist its dihedrals.");
  declare_interactions<improper_styles>(s, c.impropers, "Forces that keep its impropers flat, or chiral.");
  s.key("special", c.special, "How bonded neighbours feel the pair terms.")
      .otherwise("not at all, up to three bonds apart; dihedrals without weights and FENE chains need it");
  s.key("walls", c.walls, "Flat walls.");
}

void declare(Section& s, ForcesConfig& c) {
  declare_short_range_terms(s, c);
  s.key("ignore", c.ignore, "What the system brings that is meant to have no term.").otherwise("nothing");
  s.key("gravity", c.gravity, "Newtonian gravity between all bodies, in open space.");
  s.key("external", c.external, "Fixed gravitational potentials, which add up.");
}

}  // namespace mote
