// The keys of the builders of gravitating systems, and of orbits.
#include "io/deck/sections/sections.hpp"
#include "sim/model/system.hpp"

namespace mote {

static Choices choices(MassFunctionKind /*tag*/) { return {"salpeter", "kroupa"}; }
static Choices choices(CuspKind /*tag*/) { return {"hernquist", "nfw"}; }

static void declare(Section& s, MassFunctionConfig& c) {
  s.key("kind", c.kind,
        "salpeter is dN/dm ~ m^-2.35. kroupa's powers are -0.3, -1.3 and -2.3, with breaks at 0.08 and 0.5 "
        "Msun.")
      .required();
  s.key("range", c.range, "For salpeter, in place of min and max: the largest mass over the smallest.")
      .at_least(1)
      .at_most(1e12)
      .otherwise("100 without min or max");
  s.key("min", c.min, "The smallest mass. In reduced units it counts solar masses.")
      .in(dim::mass)
      .positive()
      .otherwise("0.08 Msun");
  s.key("max", c.max, "The largest mass, likewise.").in(dim::mass).positive().otherwise("100 Msun");
}

static Key& declare_count(Section& s, int64_t& count) {
  return s.key("count", count, "The number of bodies.").at_least(1).at_most(max_particles).required();
}

static void declare_sphere(Section& s, SphereConfig& c, const char* mass_help) {
  declare_count(s, c.count);
  s.key("mass", c.mass, mass_help)
      .in(dim::mass)
      .positive()
      .otherwise("1 in reduced units, else what `masses` draws");
  s.key("masses", c.masses, "Draws unequal masses, scaled to the total mass if there is one.")
      .otherwise("equal masses");
}

void declare(Section& s, PlummerConfig& c) {
  declare_sphere(s, c, "The total mass.");
  declare_length(s, "scale", c.scale, "The Plummer radius.")
      .otherwise("3 pi / 16 in reduced units, for E = -1/4");
}

void declare(Section& s, KingConfig& c) {
  declare_sphere(s, c, "The total mass.");
  s.key("w0", c.w0, "The central potential's depth over sigma^2.").at_least(0.1).at_most(20).required();
  declare_length(s, "half_mass_radius", c.half_mass_radius, "The radius that holds half the mass.")
      .otherwise("that of E = -1/4 in reduced units, else 3 pc with `masses`");
  declare_length(s, "tidal_radius", c.tidal_radius, "In place of half_mass_radius: where the density ends.");
}

static void declare_cutoff(Section& s, CuspConfig& c) {
  declare_length(s, "cutoff", c.cutoff,
                 "Beyond this radius the density tapers off. Within it, nothing changes.");
}

static void declare_concentration(Section& s, CuspConfig& c) {
  s.key("concentration", c.concentration, "In place of cutoff: the cutoff over the scale.").positive();
}

void declare(Section& s, HernquistConfig& c) {
  declare_sphere(s, c, "The total mass, of which a cutoff removes some.");
  declare_length(s, "scale", c.scale, "a in rho ~ 1 / (r (r + a)^3).")
      .otherwise("1/3 in reduced units, for E = -1/4");
  declare_cutoff(s, c);
}

void declare(Section& s, NfwConfig& c) {
  declare_sphere(s, c, "4 pi rho0 scale^3, which is not the total.");
  declare_length(s, "scale", c.scale, "rs in rho ~ 1 / (r (r + rs)^2).").otherwise("1 in reduced units");
  declare_cutoff(s, c);
  declare_concentration(s, c);
  s.exactly_one_of({"cutoff", "concentration"});
}

static void declare(Section& s, DiscConfig& c) {
  declare_count(s, c.count).at_least(2);
  s.key("mass", c.mass, "The total mass.").in(dim::mass).positive().required();
  declare_length(s, "scale", c.scale, "The surface density falls as exp(-R / scale).").required();
  declare_length(s, "height", c.height, "The density falls as sech^2(z / height).").required();
  s.key("toomre_q", c.toomre_q, "Toomre's Q, which sets the radial dispersion.").at_least(0).at_most(10);
}

static void declare_spheroid(Section& s, CuspConfig& c, const char* mass_help) {
  declare_count(s, c.count).at_least(2);
  s.key("mass", c.mass, mass_help).in(dim::mass).positive().required();
  declare_length(s, "scale", c.scale, "The profile's scale radius.").required();
  declare_cutoff(s, c);
}

static void declare(Section& s, BulgeConfig& c) {
  declare_spheroid(s, c, "The total mass, of which a cutoff removes some.");
}

static void declare(Section& s, HaloConfig& c) {
  s.key("kind", c.kind, "The profile. nfw needs a cutoff or a concentration.");
  declare_spheroid(s, c, "Hernquist's total mass before any cutoff, or NFW's 4 pi rho0 scale^3.");
  declare_concentration(s, c);
}

void declare(Section& s, GalaxyConfig& c) {
  s.key("disc", c.disc, "An exponential disc that spins about +z, of type disc.");
  s.key("bulge", c.bulge, "A Hernquist sphere, of type bulge.");
  s.key("halo", c.halo, "A cusped sphere, of type halo.");
}

static void declare_angles(Section& s, OrbitAngles& c) {
  s.key("inclination", c.inclination, "From the xy plane, in degrees.").otherwise("0");
  s.key("node", c.node, "The ascending node's longitude from the x axis, in degrees.").otherwise("0");
  s.key("argument", c.argument, "The pericentre's angle from the node, in degrees.").otherwise("0");
}

static void declare(Section& s, PerturbConfig& c) {
  s.key("mass", c.mass, "At most the mass itself.").in(dim::mass).at_least(0);
  s.key("a", c.a, "Of the semi-major axis, or the pericentre if that is given.").in(dim::length).at_least(0);
  s.key("e", c.e, "An eccentricity that falls below zero changes its sign.").at_least(0);
  s.key("inclination", c.inclination, "In degrees, as are the next three.").at_least(0).at_most(180);
  s.key("node", c.node, "180 allows any.").at_least(0).at_most(180);
  s.key("argument", c.argument, "180 allows any.").at_least(0).at_most(180);
  s.key("anomaly", c.anomaly, "Of the true anomaly if that is given, and otherwise the mean one.")
      .at_least(0)
      .at_most(180);
}

void declare(Section& s, BodyConfig& c) {
  s.key("name", c.name, "A name by which `around` and --set can reach this body.");
  s.key("type", c.type, "Its type, by number or name.").otherwise("its name, or body");
  s.key("mass", c.mass, "It may be zero.").in(dim::mass).at_least(0).required();
  s.key("radius", c.radius, "At which it touches another.").in(dim::length).at_least(0).otherwise("0");
  s.key("position", c.position, "In place of orbital elements.").in(dim::length).otherwise("the origin");
  s.key("velocity", c.velocity, "In place of orbital elements.").in(dim::velocity).otherwise("at rest");
  s.key("around", c.around, "The name of the earlier body that it orbits.")
      .otherwise("the centre of mass of all earlier bodies");
  s.key("a", c.a, "The semi-major axis, negative for a hyperbola.").in(dim::length);
  declare_length(s, "pericentre", c.pericentre, "In place of a: the closest distance.");
  s.key("e", c.e, "The eccentricity.").at_least(0).otherwise("0");
  declare_angles(s, c.angles);
  s.key("mean_anomaly", c.mean_anomaly, "In place of true_anomaly, in degrees.");
  s.key("true_anomaly", c.true_anomaly, "Its angle from the pericentre, in degrees.").otherwise("0");
  s.key("perturb", c.perturb, "The seed draws each of these evenly from its value plus or minus this much.");
}

void declare(Section& s, BeltConfig& c) {
  declare_count(s, c.count);
  declare_length(s, "inner", c.inner, "The least semi-major axis.").required();
  declare_length(s, "outer", c.outer, "The greatest.").required();
  s.key("slope", c.slope, "The surface density falls as the semi-major axis to minus this power.")
      .at_least(-10)
      .at_most(10);
  s.key("mass", c.mass, "The total mass, which the bodies share equally.").in(dim::mass).at_least(0);
  s.key("e", c.e, "The root mean square of the eccentricities.").at_least(0).at_most(0.4);
  s.key("inclination", c.inclination, "That of the inclinations, in degrees.").at_least(0).at_most(60);
  s.key("density", c.density, "That of a body's matter, which gives its radius.")
      .in(dim::mass_density)
      .positive()
      .otherwise("no radius");
  s.key("around", c.around, "The name of an earlier part, whose centre of mass the bodies orbit.")
      .otherwise("the heaviest earlier body");
}

void declare(Section& s, BinariesConfig& c) {
  s.key("fraction", c.fraction, "The share of the stars that are in binaries.")
      .at_least(0)
      .at_most(1)
      .required();
  s.key("min", c.min, "The least semi-major axis. Their logarithms are spread evenly.")
      .in(dim::length)
      .positive()
      .required();
  s.key("max", c.max, "The greatest.").in(dim::length).positive().required();
  s.key("e", c.e, "The eccentricity of all.")
      .at_least(0)
      .at_most(0.999999)
      .otherwise("thermal, with e^2 spread evenly");
}

void declare(Section& s, OrbitConfig& c) {
  s.key("around", c.around,
        "The name of an earlier part. The pair's centre of mass takes that part's place and velocity.")
      .required();
  declare_length(s, "pericentre", c.pericentre, "The closest distance, were both parts points.").required();
  s.key("e", c.e, "The eccentricity: 1 for a parabola.").at_least(0).required();
  declare_length(s, "separation", c.separation, "The distance at the start, on the way in.")
      .otherwise("the apocentre, if e < 1");
  declare_angles(s, c.angles);
}

}  // namespace mote
