#include "kernels/formula/compiler.hpp"

#include <fmt/format.h>
#include <nvrtc.h>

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
  MOTE_IMPORT(nvrtcGetErrorString);

  void check(nvrtcResult result, const std::string& log = {}) const {
    if (result != NVRTC_SUCCESS)
      throw RunError(
          fmt::format("cannot compile the formula for the GPU: {}\n{}", nvrtcGetErrorString(result), log));
  }
};

}  // namespace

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
      "#include \"kernels/cuda/tile_sweep.cuh\"\n#include \"kernels/formula/formula_pass.hpp\"\n"
      "static_assert(sizeof({}) == {});\n{}",
      pass, spec.is_double ? sizeof(FormulaPass<double>) : sizeof(FormulaPass<float>),
      cuda_source_of(program));

  nvrtcProgram unit = nullptr;
  nvrtc.check(nvrtc.nvrtcCreateProgram(&unit, source.c_str(), "formula.cu", static_cast<int>(names.size()),
                                       texts.data(), names.data()));
  const std::unique_ptr<nvrtcProgram, decltype(nvrtc.nvrtcDestroyProgram)> owner(&unit,
                                                                                 nvrtc.nvrtcDestroyProgram);
  CompiledFormula result;
  for (const bool tallied : {false, true}) {
    std::string& name = result.kernels.at(tallied ? 1 : 0);
    name = fmt::format("mote::gpu::sweep_tile<{}, mote::uint{}_t, {}, {}>", pass, spec.is_wide ? 32 : 16,
                       spec.is_mixture, tallied);
    nvrtc.check(nvrtc.nvrtcAddNameExpression(unit, name.c_str()));
  }
  const std::string target = fmt::format("-arch=sm_{}", spec.architecture);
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
  nvrtc.check(nvrtc.nvrtcGetCUBINSize(unit, &size));
  result.cubin.resize(size);
  nvrtc.check(nvrtc.nvrtcGetCUBIN(unit, result.cubin.data()));
  return result;
}

}  // namespace mote
