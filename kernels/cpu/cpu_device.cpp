// The CPU runs each launch at once, but obeys the same gates as the GPU.
#include <fmt/format.h>

#include <chrono>
#include <cstdlib>
#include <cstring>
#include <utility>
#include <vector>

#include "kernels/cpu/hot_loops.hpp"
#include "kernels/cpu/reduce.hpp"
#include "kernels/ops/registry.hpp"

namespace mote {
namespace {

constexpr int32_t elements_per_task = 2048;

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
    // A staged halo should stay in the second-level cache; a 16-bit entry can name 2^16 sites.
    info_ = {.name = fmt::format("CPU, {} thread{}", threads, threads == 1 ? "" : "s"),
             .processors = threads,
             .preferred_staging_bytes = 192 << 10,
             .max_staging_bytes = sizeof(QuantizedSite) << 16};
  }

  const DeviceInfo& info() const override { return info_; }

  void upload(void* target, const void* source, size_t bytes) override {
    if (bytes > 0) std::memcpy(target, source, bytes);
  }
  void download(void* target, const void* source, size_t bytes) override { upload(target, source, bytes); }
  void zero(void* target, size_t bytes) override {
    if (bytes > 0) std::memset(target, 0, bytes);
  }
  void wait() override {}
  std::unique_ptr<Recording> record(const std::function<void()>& /*launches*/) override { return nullptr; }

  void for_each(Gate gate, int32_t count, const ElementOp& op) override {
    if (gate.closed()) return;
    std::visit([&](const auto& typed) { cpu::for_each_index(threads_, count, elements_per_task, typed); },
               op);
  }

  void apply_force(Gate gate, int32_t count, const ForceOp& op) override {
    if (!gate.closed()) cpu::apply_force(threads_, count, op);
  }
  void apply_step(Gate gate, int32_t count, const StepOp& op) override {
    if (!gate.closed()) cpu::apply_step(threads_, count, op);
  }

  void apply_to_clusters(Gate gate, int32_t count, const ClusterOp& op) override {
    if (!gate.closed()) cpu::apply_to_clusters(threads_, count, op);
  }

  void apply_to_charges(Gate gate, int32_t count, const ChargeOp& op) override {
    if (!gate.closed()) cpu::apply_to_charges(threads_, count, op);
  }

  void sum_modes(Gate gate, int32_t length, const ModeSum& op, std::span<Totals> results) override {
    for (size_t segment = 0; segment < results.size() && !gate.closed(); ++segment)
      results[segment] = cpu::sum_modes(threads_, static_cast<int32_t>(segment) * length, length, op);
  }

  std::unique_ptr<Transform> plan_transform(const TransformJob& job) override {
    return cpu::plan_transform(threads_, job);
  }

  void overlap(const std::function<void()>& launches) override { launches(); }
  void join() override {}

  void reduce(Gate gate, int32_t length, const ReduceOp& op, std::span<Totals> results) override {
    if (gate.closed()) return;
    std::visit(
        [&](const auto& typed) {
          for (size_t segment = 0; segment < results.size(); ++segment) {
            results[segment] =
                cpu::reduce_segment(threads_, typed, static_cast<int32_t>(segment) * length, length);
          }
        },
        op);
  }

  void sort(const SortJob& job) override { cpu::sort(threads_, job); }

  void exclusive_scan(std::span<uint32_t> values) override {
    uint32_t sum = 0;
    // Not std::exclusive_scan: before GCC 14 it gives wrong results in place.
    for (uint32_t& value : values) sum += std::exchange(value, sum);
  }

  void build_lists(Gate gate, const ListBuild& build) override {
    if (!gate.closed()) cpu::build_lists(threads_, gate, build);
  }
  void pair_forces(Gate gate, const AnyPairPass& pass) override {
    if (!gate.closed()) cpu::pair_forces(threads_, pass);
  }
  void direct_gravity(Gate gate, const AnyGravityPass& pass) override {
    if (!gate.closed()) cpu::direct_gravity(threads_, pass);
  }
  void answer(Gate gate, const GravityQuery& query) override {
    if (!gate.closed()) cpu::answer_gravity_query(threads_, query);
  }
  void run_fmm(Gate gate, int32_t count, const FmmOp& op) override {
    if (!gate.closed()) cpu::run_fmm(threads_, count, op);
  }
  void advance_orbits(const OrbitPass& pass) override { cpu::advance_orbits(threads_, pass); }
  void observe(int32_t count, const ObserveOp& op) override { cpu::observe(threads_, count, op); }
  Totals observe_totals(int32_t count, const ObserveReduction& op) override {
    return cpu::observe_totals(threads_, count, op);
  }

 private:
  std::unique_ptr<Timeline> make_timeline() override { return std::make_unique<ClockTimeline>(); }

  void* try_allocate(size_t bytes, Memory /*memory*/) override {
    constexpr size_t cache_line = 64;
    return std::aligned_alloc(cache_line, divide_up(bytes, cache_line) * cache_line);
  }
  void deallocate(void* data, Memory /*memory*/) noexcept override { std::free(data); }

  int threads_;
  DeviceInfo info_;
};

}  // namespace

std::unique_ptr<Device> make_cpu_device(int threads) {
  return std::make_unique<CpuDevice>(threads > 0 ? threads : omp_get_max_threads());
}

}  // namespace mote
