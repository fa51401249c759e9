#pragma once

#include "kernels/cuda/runtime/launch.cuh"
#include "kernels/formula/compiler.hpp"

namespace mote::gpu {

/// Compiles the kernel the first time that the process needs it. `pass` points to a FormulaPass.
void launch_formula(const Queue& queue, const FormulaProgram& program, const FormulaKernelSpec& spec,
                    bool with_energy_virial, LaunchShape shape, AbortFlag abort_flag, const void* pass);

}  // namespace mote::gpu
