#include <cuda.h>

#include <map>
#include <mutex>
#include <tuple>

#include "kernels/core/shared_library.hpp"
#include "kernels/cuda/short_range/sweeps.cuh"
#include "kernels/formula/compiler.hpp"
#include "kernels/formula/formula_pass.hpp"

namespace mote::gpu {
namespace {

/// The driver API is needed because the runtime of CUDA 12.4 cannot load a kernel from memory.
struct Driver {
  SharedLibrary library{"libcuda.so.1", "the NVIDIA driver"};
  MOTE_IMPORT(cuModuleLoadData);
  MOTE_IMPORT(cuModuleGetFunction);
  MOTE_IMPORT(cuFuncSetAttribute);
  MOTE_IMPORT(cuLaunchKernelEx);
  MOTE_IMPORT(cuGetErrorString);

  void check(CUresult result) const {
    if (result == CUDA_SUCCESS) return;
    const char* reason = "unknown error";
    cuGetErrorString(result, &reason);
    throw RunError(std::string("the GPU failed while running a formula: ") + reason);
  }
};

using Kernels = std::array<CUfunction, 2>;

/// Modules stay loaded, since recorded graphs may hold their kernels.
Kernels kernels_for(const Driver& driver, const FormulaProgram& program, const FormulaKernelSpec& spec) {
  static std::mutex mutex;
  static std::map<std::tuple<std::string, bool, bool, bool, bool>, Kernels> loaded;
  const std::lock_guard lock(mutex);
  const std::tuple key(cuda_source_of(program), spec.is_double, spec.is_wide, spec.is_mixture, spec.is_small);
  if (const auto found = loaded.find(key); found != loaded.end()) return found->second;
  const CompiledFormula compiled = compile_formula(program, spec);
  CUmodule module = nullptr;
  driver.check(driver.cuModuleLoadData(&module, compiled.image.data()));
  Kernels kernels{};
  for (size_t index = 0; index < kernels.size(); ++index) {
    driver.check(driver.cuModuleGetFunction(&kernels[index], module, compiled.kernels[index].c_str()));
  }
  return loaded[key] = kernels;
}

}  // namespace

/// Compiles the kernel the first time that the process needs it. `pass` points to a FormulaPass.
static void launch_formula(const Queue& queue, const FormulaProgram& program, const FormulaKernelSpec& spec,
                           bool with_energy_virial, LaunchShape shape, AbortFlag abort_flag,
                           const void* pass) {
  static const Driver driver;
  const CUfunction kernel = kernels_for(driver, program, spec)[with_energy_virial ? 1 : 0];
  const auto bytes = static_cast<int>(shape.shared_bytes);
  driver.check(driver.cuFuncSetAttribute(kernel, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, bytes));
  std::array<void*, 2> arguments = {&abort_flag, const_cast<void*>(pass)};
  CUlaunchAttribute early{.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION};
  early.value.programmaticStreamSerializationAllowed = 1;
  const CUlaunchConfig config{shape.blocks.x,
                              1,
                              1,
                              static_cast<unsigned>(shape.threads),
                              1,
                              1,
                              static_cast<unsigned>(bytes),
                              queue.stream,
                              &early,
                              shape.may_start_early && queue.launches_early ? 1U : 0U};
  driver.check(driver.cuLaunchKernelEx(&config, kernel, arguments.data(), nullptr));
}

template <class Real>
void launch_sweep(const Queue& queue, AbortFlag abort_flag, const FormulaPass<Real>& pass) {
  const FormulaKernelSpec spec{queue.architecture, std::is_same_v<Real, double>, pass.tables.wide,
                               pass.is_mixture, has_small_sweep<FormulaPass<Real>> && pass.tables.is_small};
  launch_formula(queue, *pass.program, spec, pass.output.wants_energy_virial(), shape_for(pass), abort_flag,
                 &pass);
}

}  // namespace mote::gpu

#include "kernels/formula/sweeps.inc"
