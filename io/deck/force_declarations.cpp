// The keys of `forces`.
#include "io/deck/material_codecs.hpp"
#include "io/deck/sections.hpp"
#include "sim/forces/link_table.hpp"

namespace mote {

static Choices choices(WallKind /*tag*/) { return {"lj93", "lj126", "harmonic"}; }
static Choices choices(WallSide /*tag*/) { return {"low", "high"}; }
static Choices choices(ExternalKind /*tag*/) {
  return {"point_mass", "plummer", "hernquist", "nfw", "miyamoto_nagai", "logarithmic"};
}
static Choices choices(GravityMethod /*tag*/) { return {"auto", "direct", "fmm"}; }
static Choices choices(SofteningKernel /*tag*/) { return {"plummer", "spline", "none"}; }

static void declare_elements(Section& s, Named<std::string>& elements) {
  s.key("elements", elements, "Each type's element in the file, or none to leave it out.")
      .otherwise("the type's name, or the file's only element");
}

static void declare(Section& s, EamConfig& c) {
  s.key("file", c.file, "A funcfl, setfl or Finnis-Sinclair file.");
  s.key("files", c.files, "A funcfl file for each type.");
  declare_elements(s, c.elements);
  s.exactly_one_of({"file", "files"});
}

static void declare(Section& s, ThreeBodyConfig& c) {
  s.key("file", c.file, "In LAMMPS's format.").required();
  declare_elements(s, c.elements);
}

static void declare_link_parameters(Section& s, const LinkStyles& styles, LinkParameters& c,
                                    const char* otherwise) {
  const auto schema = [&styles] {
    Document names = Document::list();
    for (const std::string& name : styles.names) names.items.push_back(Document::text(name));
    return Document::map().add("enum", std::move(names));
  };
  s.custom_key(
       "style", "The formulas are in materials.md.",
       [&](const Document& value, DeckReader& /*reader*/) { c.style = read_choice(value, styles.names); },
       [&] { return c.style ? Document::text(styles.names[*c.style]) : Document(); }, schema)
      .otherwise(otherwise);
  const auto key = [&](size_t k, const char* help) -> Key& {
    return s.key(styles.parameters[k], c.values.at(k), help).otherwise(otherwise);
  };
  if (&styles == &angle_styles()) {
    key(0, "The stiffness, for each radian squared. There is no factor 1/2.").in(dim::energy);
    key(1, "For harmonic: the angle at rest, in degrees.").at_least(0).at_most(180);
    return;
  }
  key(0, "The stiffness. harmonic has no factor 1/2.").in(dim::stiffness).at_least(0);
  key(1, "harmonic's length at rest, and fene's longest.").in(dim::length).at_least(0);
  key(2, "For fene: the strength of its repulsive core.").in(dim::energy).at_least(0);
  key(3, "For fene: the size of that core.").in(dim::length).at_least(0);
}

namespace {

template <const LinkStyles& (*Styles)()>
struct LinkEntryForm : LinkEntryConfig {
  friend void declare(Section& s, LinkEntryForm& c) {
    s.key("type", c.type, "By number or label.").required();
    declare_link_parameters(s, Styles(), c, "the term's");
  }
};

template <const LinkStyles& (*Styles)()>
struct LinksForm : LinkParameters {
  std::vector<LinkEntryForm<Styles>> entries;

  friend void declare(Section& s, LinksForm& c) {
    declare_link_parameters(s, Styles(), c, "each type's own");
    s.key("coefficients", c.entries, "An entry for each type that differs from the term's own values.")
        .otherwise("the data file's, if the term has no values");
  }
};

template <const LinkStyles& (*Styles)()>
void declare_links(Section& s, std::optional<LinksConfig>& term, const char* help) {
  using Form = LinksForm<Styles>;
  const auto read = [&term](const Document& value, DeckReader& reader) {
    Form form;
    Codec<Form>::read(value, {}, reader, form);
    term = {form, {form.entries.begin(), form.entries.end()}};
  };
  const auto write = [&term] {
    if (!term) return Document();
    Form form{*term};
    for (const LinkEntryConfig& entry : term->coefficients) form.entries.push_back({entry});
    return Codec<Form>::write(form);
  };
  s.custom_key(Styles().noun + "s", help, read, write, [] { return Codec<Form>::schema({}); });
}

}  // namespace

static void declare(Section& s, SpecialConfig& c) {
  s.key("lj", c.lj, "Factors on every pair term, for particles one, two and three bonds apart.")
      .at_least(0)
      .at_most(1)
      .required();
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
  declare_links<bond_styles>(s, c.bonds, "Forces along the system's bonds.");
  declare_links<angle_styles>(s, c.angles, "Forces that bend its angles.");
  s.key("special", c.special, "How bonded neighbours feel the pair terms.")
      .otherwise("not at all, up to three bonds apart");
  s.key("walls", c.walls, "Flat walls.");
}

void declare(Section& s, ForcesConfig& c) {
  declare_short_range_terms(s, c);
  s.key("gravity", c.gravity, "Newtonian gravity between all bodies, in open space.");
  s.key("external", c.external, "Fixed gravitational potentials, which add up.");
}

}  // namespace mote
