#include "kernels/cpu/short_range/charged_loop.hpp"
#include "kernels/electrostatics/sweeps.inc"
