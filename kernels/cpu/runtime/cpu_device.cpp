// The CPU runs each launch at once, but obeys the same abort flags as the GPU.
#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

#include "kernels/cpu/runtime/hot_loops.hpp"
#include "kernels/cpu/runtime/parallel.hpp"
#include "kernels/neighbors/packed_position.hpp"

namespace mote {
namespace {

class ClockTimeline final : public Timeline {
 public:
  void mark() noexcept override { marks_.push_back(std::chrono::steady_clock::now()); }

  std::vector<double> take_intervals() override {
    std::vector<double> seconds;
    for (size_t k = 1; k < marks_.size(); ++k)
      seconds.push_back(std::chrono::duration<double>(marks_[k] - marks_[k - 1]).count());
    marks_.erase(marks_.begin(), marks_.end() - 1);
    return seconds;
  }

 private:
  std::vector<std::chrono::steady_clock::time_point> marks_;
};

class CpuDevice final : public Device {
 public:
  explicit CpuDevice(int threads) : threads_(threads) {
    // A staged halo should stay in the second-level cache; a 16-bit entry can name 2^16 packed positions.
    info_ = {.name = fmt::format("CPU, {} thread{}", threads, threads == 1 ? "" : "s"),
             .processors = threads,
             .preferred_staging_bytes = 192 << 10,
             .max_staging_bytes = sizeof(QuantizedPosition) << 16};
  }

  void upload(void* target, const void* source, size_t bytes) override {
    if (bytes > 0) std::memcpy(target, source, bytes);
  }
  void download(void* target, const void* source, size_t bytes) override { upload(target, source, bytes); }
  void zero(void* target, size_t bytes) override {
    if (bytes > 0) std::memset(target, 0, bytes);
  }
  void wait() override {}
  std::unique_ptr<LaunchGraph> record(const std::function<void()>& /*launches*/) override { return nullptr; }

  std::unique_ptr<Transform> plan_transform(const TransformJob& job) override {
    return cpu::plan_transform(threads_, job);
  }

  void overlap(Urgency /*urgency*/, const std::function<void()>& launches) override { launches(); }
  void join() override {}

  void sort(const SortJob& job) override { cpu::sort(threads_, job); }

  void exclusive_scan(std::span<uint32_t> values) override {
    uint32_t sum = 0;
    // Not std::exclusive_scan: before GCC 14 it gives wrong results in place.
    for (uint32_t& value : values) sum += std::exchange(value, sum);
  }

  void build_lists(AbortFlag abort_flag, const ListBuild& build) override {
    if (!abort_flag.is_set()) cpu::build_lists(threads_, abort_flag, build);
  }
  void direct_gravity(AbortFlag abort_flag, const AnyGravityPass& pass) override {
    if (!abort_flag.is_set()) cpu::direct_gravity(threads_, pass);
  }
  void one_sided_sum(AbortFlag abort_flag, const OneSidedSum& query) override {
    if (!abort_flag.is_set()) cpu::one_sided_sum(threads_, query);
  }
  void run_fmm(AbortFlag abort_flag, int32_t count, const FmmOp& op) override {
    if (!abort_flag.is_set()) cpu::run_fmm(threads_, count, op);
  }
  void advance_orbits(const OrbitPass& pass) override { cpu::advance_orbits(threads_, pass); }

 private:
  const gpu::Queue* gpu_queue() const override { return nullptr; }
  Totals* spare_totals() override { return &spare_totals_; }
  std::unique_ptr<Timeline> make_timeline() override { return std::make_unique<ClockTimeline>(); }

  void* try_allocate(size_t bytes, Memory /*memory*/) override {
    constexpr size_t cache_line = 64;
    return std::aligned_alloc(cache_line, divide_up(bytes, cache_line) * cache_line);
  }
  void deallocate(void* data, Memory /*memory*/) noexcept override { std::free(data); }

  int threads_;
  Totals spare_totals_{};
};

}  // namespace

std::unique_ptr<Device> make_cpu_device(int threads) {
  return std::make_unique<CpuDevice>(threads > 0 ? threads : omp_get_max_threads());
}

}  // namespace mote
