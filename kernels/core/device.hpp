// Device is all that the simulation asks of a CPU or GPU. Its calls queue work in order, and those that touch
// the host's memory wait for it.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>

#include "kernels/core/control.hpp"
#include "kernels/core/gpu_links.hpp"
#include "kernels/core/launch.hpp"
#include "kernels/core/profile.hpp"
#include "kernels/math/vec3.hpp"

namespace mote {

struct ListBuild;
struct AnyGravityPass;
struct OneSidedSum;
struct FmmOp;
struct OrbitPass;

enum class Precision { mixed, full };

struct DeviceInfo {
  bool is_gpu = false;
  std::string name;
  int processors = 1;                  ///< Multiprocessors, or threads.
  size_t preferred_staging_bytes = 0;  ///< A tile this large still leaves the processor busy.
  size_t max_staging_bytes = 0;        ///< Larger tiles take the global-memory path.
};

/// Pinned memory is quicker to copy to and from, but slow to allocate.
enum class Memory { device, pinned_host, host };

/// A chain of short kernels should go before other work, and one long kernel after it.
enum class Urgency { high, low };

/// A launch graph holds launches that were captured once, so that they can be queued again at less cost.
class LaunchGraph {
 public:
  virtual ~LaunchGraph() = default;
  virtual void replay() = 0;
};

struct SortJob {
  std::span<const uint64_t> keys;
  std::span<const int32_t> values;
  std::span<uint64_t> sorted_keys;
  std::span<int32_t> sorted_values;
  int key_bits = 64;
};

/// Describes FFTs of real meshes of even size, one after another. Only the modes with kx >= 0 are stored.
struct TransformJob {
  Vec3i size;
  int32_t meshes = 1;
  Precision precision = Precision::mixed;
  void* values = nullptr;
  void* modes = nullptr;
};

/// These Fourier transforms do not normalise, and may overwrite their input.
class Transform {
 public:
  virtual ~Transform() = default;
  virtual void forward() = 0;
  virtual void backward() = 0;
};

class Device {
 public:
  virtual ~Device() = default;

  const DeviceInfo& info() const { return info_; }

  void* allocate(size_t bytes, Memory memory);
  void release(void* data, size_t bytes, Memory memory) noexcept;
  size_t peak_bytes() const { return peak_bytes_; }
  /// The epoch changes whenever a device address may have changed, which voids every launch graph.
  uint64_t allocation_epoch() const { return allocation_epoch_; }
  /// Call this when launches change their shapes or arguments, though no memory has moved.
  void void_launch_graphs() { ++allocation_epoch_; }

  /// Turns off launch graphs and overlap, so that each activity can be timed. No result changes.
  void start_profile() { profile_ = std::make_unique<Profile>(make_timeline()); }
  Profile* profile() const { return profile_.get(); }
  /// These ranges label the work for outside profilers (NVTX).
  virtual void open_range(const char* /*name*/) noexcept {}
  virtual void close_range() noexcept {}

  virtual void upload(void* target, const void* source, size_t bytes) = 0;
  virtual void download(void* target, const void* source, size_t bytes) = 0;
  virtual void zero(void* target, size_t bytes) = 0;
  virtual void wait() = 0;

  /// Captures what `launches` queues, without running it. Returns null on a device with nothing to gain.
  virtual std::unique_ptr<LaunchGraph> record(const std::function<void()>& launches) = 0;

  /// What `launches` queues follows all earlier work, and may run beside any later work up to join(). Work of
  /// one urgency runs in order.
  virtual void overlap(Urgency urgency, const std::function<void()>& launches) = 0;
  virtual void join() = 0;

  /// These are for a GPU among ranks. The links are null until link() is called, and after another offer.
  virtual LinkOffer offer_link(bool /*leads*/) { return {}; }
  virtual void link(const LinkRequest& /*request*/) {}
  virtual GpuLinks* links() const { return nullptr; }

  /// Calls op(i) for each i below count, in any order.
  template <class Op>
  void for_each(AbortFlag abort_flag, int32_t count, const Op& op) {
    if (const gpu::Queue* queue = gpu_queue()) return gpu::for_each(*queue, abort_flag, count, op);
    if (!abort_flag.is_set()) cpu::for_each(info().processors, count, op);
  }

  /// Combines op(i) over each of results.size() consecutive segments, in an order fixed by `length` alone.
  template <class Op>
  void reduce(AbortFlag abort_flag, int32_t length, const Op& op, std::span<Totals> results) {
    if (const gpu::Queue* queue = gpu_queue()) return gpu::reduce(*queue, abort_flag, length, op, results);
    for (size_t segment = 0; segment < results.size() && !abort_flag.is_set(); ++segment)
      results[segment] = cpu::reduce(info().processors, static_cast<int32_t>(segment) * length, length, op);
  }

  /// Runs one pass over the neighbour lists.
  template <class Pass>
  void sweep(AbortFlag abort_flag, const Pass& pass) {
    if (const gpu::Queue* queue = gpu_queue()) return gpu::sweep(*queue, abort_flag, pass);
    if (!abort_flag.is_set()) cpu::sweep(info().processors, pass);
  }
  /// Reduces one segment, which must not be empty, and waits for the result.
  template <class Op>
  Totals reduce_to_host(int32_t count, const Op& op) {
    Totals* const result = spare_totals();
    reduce({}, count, op, {result, 1});
    Totals totals;
    download(&totals, result, sizeof totals);
    return totals;
  }

  virtual std::unique_ptr<Transform> plan_transform(const TransformJob& job) = 0;
  /// The sort is stable.
  virtual void sort(const SortJob& job) = 0;
  virtual void exclusive_scan(std::span<uint32_t> values) = 0;

  // Each back end has its own version of these hot loops.
  virtual void build_lists(AbortFlag abort_flag, const ListBuild& build) = 0;
  virtual void direct_gravity(AbortFlag abort_flag, const AnyGravityPass& pass) = 0;
  virtual void one_sided_sum(AbortFlag abort_flag, const OneSidedSum& query) = 0;
  /// Runs one operation of the fast multipole method over `count` bodies or cells.
  virtual void run_fmm(AbortFlag abort_flag, int32_t count, const FmmOp& op) = 0;
  virtual void advance_orbits(const OrbitPass& pass) = 0;

 protected:
  DeviceInfo info_;

 private:
  /// Returns null on a CPU.
  virtual const gpu::Queue* gpu_queue() const = 0;
  /// Returns room on the device for one reduction's result.
  virtual Totals* spare_totals() = 0;
  /// Returns null when there is no room.
  virtual void* try_allocate(size_t bytes, Memory memory) = 0;
  virtual void deallocate(void* data, Memory memory) noexcept = 0;
  virtual std::unique_ptr<Timeline> make_timeline() = 0;

  std::unique_ptr<Profile> profile_;
  size_t held_bytes_ = 0;
  size_t peak_bytes_ = 0;
  uint64_t allocation_epoch_ = 0;
};

/// If `threads` is zero, the device takes as many as the affinity mask and OMP_NUM_THREADS allow.
std::unique_ptr<Device> make_cpu_device(int threads = 0);

struct GpuStatus {
  enum class State { absent, unusable, ready };
  State state = State::absent;
  std::string detail;  ///< The card, or the reason there is none to use.
};

/// Selects GPU number `turn` modulo the number visible. Without this, the calls below take the first.
void select_gpu(int turn);
GpuStatus probe_gpu();
/// Throws RunError unless probe_gpu() says it is ready.
std::unique_ptr<Device> make_gpu_device();
/// Returns the CUDA version and architectures of this build.
std::string gpu_support();

}  // namespace mote
