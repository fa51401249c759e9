#include "kernels/formula/compiler.hpp"

#include <dlfcn.h>
#include <fmt/format.h>
#include <nvrtc.h>

#include <algorithm>
#include <filesystem>
#include <memory>

#include "kernels/core/errors.hpp"
#include "kernels/core/shared_library.hpp"
#include "kernels/formula/formula_pass.hpp"

namespace mote {
namespace {

struct Nvrtc {
  SharedLibrary library{
      MOTE_NVRTC_LIBRARY,
      "the CUDA Toolkit's NVRTC, which a formula needs on a GPU, and put it on LD_LIBRARY_PATH",
      MOTE_NVRTC_FOLDER};
  MOTE_IMPORT(nvrtcCreateProgram);
  MOTE_IMPORT(nvrtcDestroyProgram);
  MOTE_IMPORT(nvrtcAddNameExpression);
  MOTE_IMPORT(nvrtcCompileProgram);
  MOTE_IMPORT(nvrtcGetProgramLogSize);
  MOTE_IMPORT(nvrtcGetProgramLog);
  MOTE_IMPORT(nvrtcGetLoweredName);
  MOTE_IMPORT(nvrtcGetCUBINSize);
  MOTE_IMPORT(nvrtcGetCUBIN);
  MOTE_IMPORT(nvrtcGetPTXSize);
  MOTE_IMPORT(nvrtcGetPTX);
  MOTE_IMPORT(nvrtcGetNumSupportedArchs);
  MOTE_IMPORT(nvrtcGetSupportedArchs);
  MOTE_IMPORT(nvrtcVersion);
  MOTE_IMPORT(nvrtcGetErrorString);

  /// NVRTC opens its builtins by their name alone, which fails outside the loader's path unless they are
  /// loaded already. If they are not beside it, its own search may still find them.
  Nvrtc() {
    int major = 0;
    int minor = 0;
    check(nvrtcVersion(&major, &minor));
    Dl_info place{};
    if (dladdr(reinterpret_cast<void*>(nvrtcVersion), &place) == 0) return;
    const std::string name = fmt::format("libnvrtc-builtins.so.{}.{}", major, minor);
    std::error_code ignored;
    dlopen((std::filesystem::canonical(place.dli_fname, ignored).parent_path() / name).c_str(), RTLD_NOW);
  }

  std::vector<int> architectures() const {
    int count = 0;
    check(nvrtcGetNumSupportedArchs(&count));
    std::vector<int> known(count);
    check(nvrtcGetSupportedArchs(known.data()));
    return known;
  }

  void check(nvrtcResult result, const std::string& log = {}) const {
    if (result != NVRTC_SUCCESS)
      throw RunError(
          fmt::format("cannot compile the formula for the GPU: {}\n{}", nvrtcGetErrorString(result), log));
  }
};

}  // namespace

std::string architecture_option(int card, std::span<const int> known) {
  int newest = 0;
  for (const int architecture : known) {
    if (architecture <= card) newest = std::max(newest, architecture);
  }
  if (newest == 0) {
    throw RunError(
        fmt::format("cannot compile the formula for the GPU: this NVRTC no longer serves compute capability "
                    "{}.{}. Build Mote with an older CUDA Toolkit, or pass --device cpu",
                    card / 10, card % 10));
  }
  return fmt::format("-arch={}_{}", newest == card ? "sm" : "compute", newest);
}

CompiledFormula compile_formula(const FormulaProgram& program, const FormulaKernelSpec& spec) {
  static const Nvrtc nvrtc;
  std::vector<const char*> names;
  std::vector<const char*> texts;
  for (const EmbeddedHeader& header : kernel_headers()) {
    names.push_back(header.name.data());
    texts.push_back(header.text.data());
  }
  for (const char* standard :
       {"algorithm", "array", "atomic", "bit", "cmath", "cstdint", "limits", "span", "type_traits"}) {
    names.push_back(standard);
    texts.push_back("#include \"kernels/formula/standard_library.cuh\"\n");
  }
  const std::string pass = fmt::format("mote::FormulaPass<{}>", spec.is_double ? "double" : "float");
  const std::string source = fmt::format(
      "#include \"kernels/cuda/short_range/small_sweep.cuh\"\n#include \"kernels/formula/formula_pass.hpp\"\n"
      "static_assert(sizeof({}) == {});\n{}",
      pass, spec.is_double ? sizeof(FormulaPass<double>) : sizeof(FormulaPass<float>),
      cuda_source_of(program));

  nvrtcProgram unit = nullptr;
  nvrtc.check(nvrtc.nvrtcCreateProgram(&unit, source.c_str(), "formula.cu", static_cast<int>(names.size()),
                                       texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtc.nvrtcDestroyProgram)> owner(&unit,
                                                                                 nvrtc.nvrtcDestroyProgram);
  CompiledFormula result;
  for (const bool with_energy_virial : {false, true}) {
    std::string& name = result.kernels.at(with_energy_virial ? 1 : 0);
    name = spec.is_small ? fmt::format("mote::gpu::sweep_small_tile<{}, {}, {}>", pass, spec.is_mixture,
                                       with_energy_virial)
                         : fmt::format("mote::gpu::sweep_tile<{}, mote::uint{}_t, {}, {}>", pass,
                                       spec.is_wide ? 32 : 16, spec.is_mixture, with_energy_virial);
    nvrtc.check(nvrtc.nvrtcAddNameExpression(unit, name.c_str()));
  }
  const std::string target = architecture_option(spec.architecture, nvrtc.architectures());
  const std::array options = {target.c_str(), "-std=c++20", "-fmad=false", "-default-device"};
  const nvrtcResult status = nvrtc.nvrtcCompileProgram(unit, options.size(), options.data());
  size_t size = 0;
  nvrtc.check(nvrtc.nvrtcGetProgramLogSize(unit, &size));
  std::string log(size, '\0');
  nvrtc.check(nvrtc.nvrtcGetProgramLog(unit, log.data()));
  nvrtc.check(status, log);

  for (std::string& name : result.kernels) {
    const char* lowered = nullptr;
    nvrtc.check(nvrtc.nvrtcGetLoweredName(unit, name.c_str(), &lowered));
    name = lowered;
  }
  const bool is_ptx = target.starts_with("-arch=compute");
  nvrtc.check((is_ptx ? nvrtc.nvrtcGetPTXSize : nvrtc.nvrtcGetCUBINSize)(unit, &size));
  result.image.resize(size);
  nvrtc.check((is_ptx ? nvrtc.nvrtcGetPTX : nvrtc.nvrtcGetCUBIN)(unit, result.image.data()));
  return result;
}

}  // namespace mote
