// GpuDevice owns the GPU's memory, streams and graphs.
#include <nvtx3/nvToolsExt.h>

#include <memory>
#include <mutex>
#include <type_traits>

#include "kernels/core/shared_gpu.hpp"
#include "kernels/cuda/runtime/mailbox.cuh"

namespace mote {
namespace {

using gpu::check;

template <class Handle, cudaError_t (*Destroy)(Handle)>
struct Destroyer {
  void operator()(Handle handle) const { Destroy(handle); }
};
template <class Handle, cudaError_t (*Destroy)(Handle)>
using Owned = std::unique_ptr<std::remove_pointer_t<Handle>, Destroyer<Handle, Destroy>>;

/// MOTE_GPU_SHARED_KIB makes a card behave like a smaller one.
void limit_shared_memory(cudaDeviceProp& card) {
  const char* text = std::getenv("MOTE_GPU_SHARED_KIB");
  if (text == nullptr) return;
  char* end = nullptr;
  const long kibibytes = std::strtol(text, &end, 10);
  if (*end != '\0' || kibibytes < 48 || kibibytes > 1024)
    throw InputError("MOTE_GPU_SHARED_KIB: expected a whole number from 48 to 1024");
  card.sharedMemPerBlockOptin = std::min<size_t>(card.sharedMemPerBlockOptin, kibibytes << 10);
  card.sharedMemPerMultiprocessor = card.sharedMemPerBlockOptin + card.reservedSharedMemPerBlock;
}

/// Waiting for the whole card would spoil a graph that another thread is recording.
std::mutex recording;

cudaStream_t make_stream(int priority) {
  cudaStream_t stream = nullptr;
  check(cudaStreamCreateWithPriority(&stream, cudaStreamNonBlocking, priority), "starting");
  return stream;
}

class Graph final : public LaunchGraph {
 public:
  Graph(cudaGraph_t graph, cudaStream_t stream) : stream_(stream) {
    cudaGraphExec_t executable = nullptr;
    check(cudaGraphInstantiate(&executable, graph, cudaGraphInstantiateFlagUseNodePriority),
          "preparing a graph");
    executable_.reset(executable);
  }
  void replay() override { check(cudaGraphLaunch(executable_.get(), stream_), "launching a graph"); }

 private:
  cudaStream_t stream_;
  Owned<cudaGraphExec_t, cudaGraphExecDestroy> executable_;
};

class EventTimeline final : public Timeline {
 public:
  explicit EventTimeline(cudaStream_t stream) : stream_(stream) {}

  /// Any failure shows when the events are read.
  void mark() noexcept override {
    if (used_ == events_.size()) {
      cudaEvent_t event = nullptr;
      cudaEventCreate(&event);
      events_.emplace_back(event);
    }
    cudaEventRecord(events_[used_++].get(), stream_);
  }

  std::vector<double> take_intervals() override {
    check(cudaStreamSynchronize(stream_), "running queued work");
    std::vector<double> seconds;
    for (size_t k = 1; k < used_; ++k) {
      float milliseconds = 0;
      check(cudaEventElapsedTime(&milliseconds, events_[k - 1].get(), events_[k].get()), "timing its work");
      seconds.push_back(milliseconds * 1e-3);
    }
    std::swap(events_.front(), events_[std::exchange(used_, 1) - 1]);
    return seconds;
  }

 private:
  cudaStream_t stream_;
  std::vector<Owned<cudaEvent_t, cudaEventDestroy>> events_;
  size_t used_ = 0;
};

class GpuDevice final : public Device {
 public:
  GpuDevice() {
    cudaDeviceProp card = gpu::properties();
    limit_shared_memory(card);
    // Three blocks on a multiprocessor let one stage its tile while the others compute.
    info_ = {.is_gpu = true,
             .name = card.name,
             .processors = card.multiProcessorCount,
             .preferred_staging_bytes = card.sharedMemPerMultiprocessor / 3 - card.reservedSharedMemPerBlock,
             .max_staging_bytes =
                 card.sharedMemPerBlockOptin - gpu::build_fixed_bytes - gpu::build_bytes_beside_halo};
    int lowest = 0;
    int highest = 0;
    check(cudaDeviceGetStreamPriorityRange(&lowest, &highest), "starting");
    stream_.reset(make_stream((lowest + highest) / 2));
    sides_[static_cast<int>(Urgency::high)].stream.reset(make_stream(highest));
    sides_[static_cast<int>(Urgency::low)].stream.reset(make_stream(lowest));
    cudaEvent_t event = nullptr;
    check(cudaEventCreateWithFlags(&event, cudaEventDisableTiming), "starting");
    event_.reset(event);
    queue_ = {stream_.get(),
              card.multiProcessorCount,
              10 * card.major + card.minor,
              card.sharedMemPerBlockOptin,
              can_launch_early_,
              &scratch_};
    mailbox_.open();
  }

  GpuDevice(const GpuDevice&) = delete;
  GpuDevice& operator=(const GpuDevice&) = delete;
  ~GpuDevice() override { links_.reset(); }

  void open_range(const char* name) noexcept override { nvtxRangePushA(name); }
  void close_range() noexcept override { nvtxRangePop(); }

  void upload(void* target, const void* source, size_t bytes) override {
    copy_and_wait(target, source, bytes, cudaMemcpyHostToDevice);
  }

  void download(void* target, const void* source, size_t bytes) override {
    if (gpu::Mailbox::takes(source, bytes))
      return mailbox_.download(queue_, target, source, bytes, [&] { wait(); });
    copy_and_wait(target, source, bytes, cudaMemcpyDeviceToHost);
  }

  void zero(void* target, size_t bytes) override {
    if (bytes > 0) check(cudaMemsetAsync(target, 0, bytes, queue_.stream), "clearing memory");
  }

  void wait() override {
    // Work that is waiting for a rank that has failed would never end.
    while (links_ && cudaStreamQuery(queue_.stream) == cudaErrorNotReady) {
      try {
        heed_failures_();
      } catch (const std::exception&) {
        failure_ = std::current_exception();
        links_.reset();
      }
    }
    if (failure_) std::rethrow_exception(failure_);
    check(cudaStreamSynchronize(queue_.stream), "running queued work");
  }

  LinkOffer offer_link(bool leads) override {
    links_.reset();
    return gpu::offer_link(leads);
  }
  void link(const LinkRequest& request) override {
    links_ = gpu::link(queue_, request);
    heed_failures_ = request.heed_failures;
  }
  GpuLinks* links() const override {
    if (failure_) std::rethrow_exception(failure_);
    return links_.get();
  }

  std::unique_ptr<LaunchGraph> record(const std::function<void()>& launches) override {
    if (profile() != nullptr) return nullptr;
    const std::lock_guard lock(recording);
    check(cudaStreamBeginCapture(queue_.stream, cudaStreamCaptureModeThreadLocal), "recording a graph");
    cudaGraph_t graph = nullptr;
    try {
      launches();
    } catch (...) {
      if (cudaStreamEndCapture(queue_.stream, &graph) == cudaSuccess) cudaGraphDestroy(graph);
      throw;
    }
    check(cudaStreamEndCapture(queue_.stream, &graph), "recording a graph");
    const Owned<cudaGraph_t, cudaGraphDestroy> owner(graph);
    return std::make_unique<Graph>(graph, queue_.stream);
  }

  void overlap(Urgency urgency, const std::function<void()>& launches) override {
    if (profile() != nullptr) return launches();
    SideStream& side = sides_[static_cast<int>(urgency)];
    follow(stream_.get(), side.stream.get());
    side.is_open = queue_.has_overlapped = true;
    const gpu::Queue main = queue_;
    queue_.stream = side.stream.get();
    queue_.scratch = &side.scratch;
    queue_.launches_early = can_launch_early_;
    try {
      launches();
    } catch (...) {
      queue_ = main;
      throw;
    }
    queue_ = main;
    // A kernel that waits on the card would take room that the other stream could use.
    queue_.launches_early = false;
  }

  void join() override {
    for (SideStream& side : sides_) {
      if (std::exchange(side.is_open, false)) follow(side.stream.get(), stream_.get());
    }
    queue_.launches_early = can_launch_early_;
  }

  std::unique_ptr<Transform> plan_transform(const TransformJob& job) override {
    return gpu::plan_transform(*this, queue_, job);
  }
  void sort(const SortJob& job) override { gpu::sort(queue_, job); }
  void exclusive_scan(std::span<uint32_t> values) override { gpu::exclusive_scan(queue_, values); }
  void build_lists(AbortFlag abort_flag, const ListBuild& build) override {
    gpu::build_lists(queue_, abort_flag, build);
  }
  void direct_gravity(AbortFlag abort_flag, const AnyGravityPass& pass) override {
    gpu::direct_gravity(queue_, abort_flag, pass);
  }
  void one_sided_sum(AbortFlag abort_flag, const OneSidedSum& query) override {
    gpu::one_sided_sum(queue_, abort_flag, query);
  }
  void run_fmm(AbortFlag abort_flag, int32_t count, const FmmOp& op) override {
    gpu::run_fmm(queue_, abort_flag, count, op);
  }
  void advance_orbits(const OrbitPass& pass) override { gpu::advance_orbits(queue_, pass); }

 private:
  struct SideStream {
    Buffer<std::byte> scratch;
    Owned<cudaStream_t, cudaStreamDestroy> stream;
    bool is_open = false;
  };

  const gpu::Queue* gpu_queue() const override { return &queue_; }

  Totals* spare_totals() override {
    spare_totals_.reserve(1);
    return spare_totals_.data();
  }

  std::unique_ptr<Timeline> make_timeline() override {
    return std::make_unique<EventTimeline>(stream_.get());
  }

  void* try_allocate(size_t bytes, Memory memory) override {
    void* data = nullptr;
    const cudaError_t status =
        memory == Memory::device ? cudaMalloc(&data, bytes) : cudaMallocHost(&data, bytes);
    if (status == cudaErrorMemoryAllocation) {
      cudaGetLastError();
      return nullptr;
    }
    check(status, "allocating memory");
    return data;
  }

  void deallocate(void* data, Memory memory) noexcept override {
    try {
      wait();
    } catch (const std::exception&) {
      // The next call that can throw meets the same failure.
    }
    memory == Memory::device ? cudaFree(data) : cudaFreeHost(data);
  }

  void follow(cudaStream_t leader, cudaStream_t follower) {
    check(cudaEventRecord(event_.get(), leader), "ordering its streams");
    check(cudaStreamWaitEvent(follower, event_.get()), "ordering its streams");
  }

  void copy_and_wait(void* target, const void* source, size_t bytes, cudaMemcpyKind direction) {
    // The copy itself may wait, and would not heed the other ranks.
    if (links_) wait();
    if (bytes > 0) check(cudaMemcpyAsync(target, source, bytes, direction, queue_.stream), "copying memory");
    wait();
  }

  bool can_launch_early_ = gpu::compiled_architecture() >= 90;
  Owned<cudaStream_t, cudaStreamDestroy> stream_;
  Owned<cudaEvent_t, cudaEventDestroy> event_;
  gpu::Queue queue_{};
  std::unique_ptr<GpuLinks> links_;
  std::function<void()> heed_failures_;
  std::exception_ptr failure_;  ///< Another rank's, which has ended the links.
  Buffer<std::byte> scratch_{*this};
  std::array<SideStream, 2> sides_{SideStream{Buffer<std::byte>(*this)},
                                   SideStream{Buffer<std::byte>(*this)}};
  Buffer<Totals> spare_totals_{*this};
  gpu::Mailbox mailbox_{*this};
};

}  // namespace

void wait_for_whole_gpu() {
  const std::lock_guard lock(recording);
  check(cudaDeviceSynchronize(), "waiting for another library");
}

std::unique_ptr<Device> make_gpu_device() {
  const GpuStatus status = probe_gpu();
  if (status.state != GpuStatus::State::ready) throw RunError("cannot use a GPU: " + status.detail);
  return std::make_unique<GpuDevice>();
}

}  // namespace mote
