// The force terms. Each line calls a function in its term's folder, which adds one TermKind or several.
#include "sim/config/term_kind.hpp"

#define MOTE_TERMS(add) \
  void add(TermKinds&); \
  add(kinds)

namespace mote {

// A checkpoint lists the terms' files in this order, so a new term that has any goes at the end.
static TermKinds register_terms() {
  TermKinds kinds;
  MOTE_TERMS(add_gravity_term);
  MOTE_TERMS(add_external_term);
  MOTE_TERMS(add_pair_terms);
  MOTE_TERMS(add_dpd_friction);
  MOTE_TERMS(add_eam_term);
  MOTE_TERMS(add_three_body_terms);
  MOTE_TERMS(add_coulomb_term);
  MOTE_TERMS(add_bond_and_angle_terms);
  MOTE_TERMS(add_torsion_terms);
  MOTE_TERMS(add_cmap_term);
  MOTE_TERMS(add_one_four_pair_term);
  MOTE_TERMS(add_dispersion_mesh);
  MOTE_TERMS(add_push_and_wall_terms);
  MOTE_TERMS(add_restraint_terms);
  MOTE_TERMS(add_nep_term);
  MOTE_TERMS(add_ace_term);
  MOTE_TERMS(add_meam_term);
  MOTE_TERMS(add_adp_term);
  MOTE_TERMS(add_vashishta_terms);
  MOTE_TERMS(add_zbl_term);
  MOTE_TERMS(add_indenter_term);
  MOTE_TERMS(add_relativity_term);
  MOTE_TERMS(add_central_terms);
  MOTE_TERMS(add_friction_term);
  MOTE_TERMS(add_outside_term);
  return kinds;
}

const TermKinds& term_kinds() {
  static const TermKinds kinds = register_terms();
  return kinds;
}

}  // namespace mote
