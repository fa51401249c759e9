// Each back end compiles these passes. See kernels/core/launch.hpp.
#include "kernels/formula/formula_pass.hpp"

namespace mote {
MOTE_SWEEP_REAL(FormulaPass)
}  // namespace mote
