// The keys of `forces`.
#include "io/deck/codecs.hpp"
#include "io/deck/sections.hpp"

namespace mote {

static Choices choices(Mixing /*tag*/) { return {"arithmetic", "geometric", "none"}; }
static Choices choices(ExternalKind /*tag*/) {
  return {"point_mass", "plummer", "hernquist", "nfw", "miyamoto_nagai", "logarithmic"};
}
static Choices choices(GravityMethod /*tag*/) { return {"auto", "direct", "fmm"}; }
static Choices choices(SofteningKernel /*tag*/) { return {"plummer", "spline", "none"}; }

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

void declare(Section& s, ForcesConfig& c) {
  s.key("lj", c.lj, "Lennard-Jones: 4 epsilon ((sigma / r)^12 - (sigma / r)^6).");
  s.key("gravity", c.gravity, "Newtonian gravity between all bodies, in open space.");
  s.key("external", c.external, "Fixed gravitational potentials, which add up.");
}

}  // namespace mote
