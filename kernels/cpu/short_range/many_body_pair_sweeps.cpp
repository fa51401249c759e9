#include "kernels/cpu/short_range/sweeps.hpp"

#include "kernels/manybody/pair_sweeps.inc"
