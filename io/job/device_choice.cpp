#include "io/job/device_choice.hpp"

#include <fmt/format.h>
#include <omp.h>

#include "io/output/summary.hpp"
#include "kernels/core/errors.hpp"
#include "sim/base/vectors.hpp"

namespace mote {

static int64_t fewest_for_gpu(const Config* config) {
  if (config == nullptr || config->run.empty()) return integrator_kinds().front().fewest_for_gpu;
  return std::ranges::min(
      mapped(config->run, [](const StageConfig& stage) { return stage.method().fewest_for_gpu; }));
}

Precision choose_precision(const DeviceOptions& options, const Config* config) {
  const bool needs_double = config != nullptr && config->is_high_accuracy();
  if (needs_double && options.precision == Precision::mixed) {
    throw InputError("--precision mixed: hermite, ias15, whfast and hybrid work only in double");
  }
  return options.precision.value_or(config != nullptr && config->wants_double() ? Precision::full
                                                                                : Precision::mixed);
}

ChosenDevice choose_device(const DeviceOptions& options, int64_t particles, const Config* config) {
  const Precision precision = choose_precision(options, config);
  if (options.ranks != nullptr && options.kind != DeviceKind::cpu)
    select_gpu(options.ranks->place().rank_on_node);
  bool use_gpu = options.kind == DeviceKind::gpu;
  std::string reason;
  if (options.kind == DeviceKind::automatic && particles < fewest_for_gpu(config)) {
    reason = "so few particles run faster there";
  } else if (options.kind == DeviceKind::automatic) {
    const GpuStatus gpu = probe_gpu();
    if (gpu.state == GpuStatus::State::unusable) {
      throw RunError(fmt::format(
          "a GPU is present but cannot be used: {}. Pass --device cpu to run without it", gpu.detail));
    }
    use_gpu = gpu.state == GpuStatus::State::ready;
    if (!use_gpu) reason = gpu.detail;
  }
  ChosenDevice chosen{use_gpu ? make_gpu_device() : make_cpu_device(options.threads), precision};
  chosen.ranks = options.ranks;
  chosen.description = fmt::format(
      "{}{}{}, {} precision",
      options.ranks != nullptr ? fmt::format("{} ranks, each with ", options.ranks->size()) : "",
      chosen.device->info().name, reason.empty() ? "" : " (" + reason + ")", precision_name(precision));
  return chosen;
}

void limit_threads(const DeviceOptions& options) {
  if (options.threads > 0) return omp_set_num_threads(options.threads);
  if (options.ranks != nullptr && std::getenv("OMP_NUM_THREADS") == nullptr)
    omp_set_num_threads(std::max(1, omp_get_num_procs() / options.ranks->place().core_sharers));
}

}  // namespace mote
