#include "kernels/cpu/short_range/sweeps.hpp"

#include "kernels/pair/any_potential_sweeps.inc"
