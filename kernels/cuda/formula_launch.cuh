#pragma once

#include "kernels/cuda/launch.cuh"
#include "kernels/formula/compiler.hpp"

namespace mote::gpu {

/// Compiles the kernel the first time that the process needs it. `pass` points to a FormulaPass.
void launch_formula(const Queue& queue, const FormulaProgram& program, const FormulaKernelSpec& spec,
                    bool tallied, LaunchShape shape, Gate gate, const void* pass);

}  // namespace mote::gpu
