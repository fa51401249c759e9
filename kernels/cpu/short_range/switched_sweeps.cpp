#include "kernels/cpu/short_range/charged_loop.hpp"
// The loop must come first.
#include "kernels/electrostatics/switched_sweeps.inc"
