// The keys of `cosmology`, and of the builder of its initial conditions.
#include "io/deck/sections/sections.hpp"

namespace mote {

void declare(Section& s, CosmologyConfig& c) {
  s.key("omega_m", c.omega_m, "The density of all matter today, over the critical one.")
      .at_least(0.01)
      .at_most(10)
      .required();
  s.key("omega_lambda", c.omega_lambda, "That of dark energy. The rest is curvature.")
      .at_least(-10)
      .at_most(10)
      .otherwise("1 - omega_m, for flat space");
  s.key("h", c.h,
        "The Hubble constant over 100 km/s/Mpc. Lengths and masses may then end in /h, as in 100 Mpc/h.")
      .at_least(0.1)
      .at_most(2)
      .required();
  s.key("redshift", c.redshift, "That at which the run starts.").at_least(-0.99).at_most(1e4).required();
  s.key("w0", c.w0, "Dark energy's pressure over its density is w0 + wa (1 - a).").at_least(-3).at_most(1);
  s.key("wa", c.wa, "See w0.").at_least(-10).at_most(3);
}

static void declare(Section& s, EisensteinHuConfig& c) {
  s.key("omega_b", c.omega_b, "The part of omega_m that is baryons.").positive().required();
  s.key("n_s", c.n_s, "The primordial spectrum's index.").at_least(0).at_most(2).required();
  s.key("cmb_temperature", c.cmb_temperature, "Today's, in kelvin.").at_least(1).at_most(5);
}

static void declare(Section& s, WaveConfig& c) {
  s.key("turns", c.turns, "Its periods along each edge of the box.").at_least(-1024).at_most(1024).required();
  s.key("amplitude", c.amplitude, "The linear density contrast today is this times the wave's cosine.")
      .required();
  s.key("phase", c.phase, "At the box's corner, in degrees.");
}

void declare(Section& s, DensityFieldConfig& c) {
  s.key("grid", c.grid, "The bodies along each edge, an even number.").at_least(2).at_most(1024).required();
  declare_length(s, "size", c.size, "The edge of the cubic box, in comoving lengths.").required();
  s.key("spectrum", c.spectrum,
        "A table of k and the linear P(k), in h/Mpc and (Mpc/h)^3, as CAMB and CLASS write it.");
  s.key("spectrum_redshift", c.spectrum_redshift, "The redshift for which that table holds.")
      .at_least(0)
      .at_most(1e4)
      .otherwise("the one that it states, or 0");
  s.key("eisenstein_hu", c.eisenstein_hu,
        "In place of spectrum: Eisenstein and Hu's fit, which needs sigma8.");
  s.key("sigma8", c.sigma8, "Scales the spectrum to this linear contrast today, in spheres of 8 Mpc/h.")
      .positive()
      .at_most(100)
      .otherwise("the table's own");
  s.key("waves", c.waves, "Plane waves, in place of a spectrum or beside one.");
  s.key("fixed", c.fixed, "Gives every mode its mean power, so that only the phases are random.");
  s.key("paired", c.paired, "Reverses the contrast, for the second run of a pair.");
  s.key("order", c.order, "Of Lagrangian perturbation theory. 1 is Zel'dovich's approximation.")
      .at_least(1)
      .at_most(2);
}

}  // namespace mote
