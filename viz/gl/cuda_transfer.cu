#include <cuda_gl_interop.h>

#include "kernels/cuda/runtime/launch.cuh"
#include "viz/gl/cuda_transfer.hpp"

namespace mote {
namespace {

using gpu::check;

constexpr const char* action = "passing particles to OpenGL";

bool interop_is_allowed() {
  const char* setting = std::getenv("MOTE_INTEROP");
  return setting == nullptr || std::string_view(setting) != "0";
}

bool context_is_on_this_gpu() {
  unsigned count = 0;
  int drawing = -1;
  int computing = 0;
  return cudaGLGetDevices(&count, &drawing, 1, cudaGLDeviceListAll) == cudaSuccess && count > 0 &&
         cudaGetDevice(&computing) == cudaSuccess && drawing == computing;
}

class StreamTransfer final : public CudaTransfer {
 public:
  explicit StreamTransfer(unsigned buffer) {
    check(cudaStreamCreateWithFlags(&stream_, cudaStreamNonBlocking), action);
    if (!interop_is_allowed() || !context_is_on_this_gpu() ||
        cudaGraphicsGLRegisterBuffer(&shared_, buffer, cudaGraphicsRegisterFlagsWriteDiscard) !=
            cudaSuccess) {
      shared_ = nullptr;
      cudaGetLastError();
    }
  }
  StreamTransfer(const StreamTransfer&) = delete;
  StreamTransfer& operator=(const StreamTransfer&) = delete;
  ~StreamTransfer() override {
    if (shared_ != nullptr) cudaGraphicsUnregisterResource(shared_);
    cudaStreamDestroy(stream_);
  }

  bool is_direct() const override { return shared_ != nullptr; }

  void copy_to_buffer(std::span<const float> source) override {
    void* target = nullptr;
    size_t room = 0;
    check(cudaGraphicsMapResources(1, &shared_, stream_), action);
    check(cudaGraphicsResourceGetMappedPointer(&target, &room, shared_), action);
    check(cudaMemcpyAsync(target, source.data(), source.size_bytes(), cudaMemcpyDeviceToDevice, stream_),
          action);
    check(cudaGraphicsUnmapResources(1, &shared_, stream_), action);
    check(cudaStreamSynchronize(stream_), action);
  }

  void copy_to_host(std::span<const float> source, float* target) override {
    check(cudaMemcpyAsync(target, source.data(), source.size_bytes(), cudaMemcpyDeviceToHost, stream_),
          action);
    check(cudaStreamSynchronize(stream_), action);
  }

 private:
  cudaStream_t stream_ = nullptr;
  cudaGraphicsResource_t shared_ = nullptr;
};

}  // namespace

std::unique_ptr<CudaTransfer> make_cuda_transfer(unsigned buffer) {
  return std::make_unique<StreamTransfer>(buffer);
}

}  // namespace mote
