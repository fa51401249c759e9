// The integrators. Each line calls a function in its method's file.
#include "sim/config/integrator_kind.hpp"

namespace mote {

#define MOTE_INTEGRATORS(add) \
  void add(IntegratorKinds&); \
  add(kinds)

static IntegratorKinds register_integrators() {
  IntegratorKinds kinds;
  MOTE_INTEGRATORS(add_verlet);
  MOTE_INTEGRATORS(add_hermite);
  MOTE_INTEGRATORS(add_ias15);
  MOTE_INTEGRATORS(add_whfast);
  MOTE_INTEGRATORS(add_brownian);
  MOTE_INTEGRATORS(add_hybrid);
  MOTE_INTEGRATORS(add_comoving);
  return kinds;
}

const IntegratorKinds& integrator_kinds() {
  static const IntegratorKinds kinds = register_integrators();
  return kinds;
}

}  // namespace mote
