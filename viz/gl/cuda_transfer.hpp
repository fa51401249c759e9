// Moving columns from the simulation's GPU into an OpenGL buffer, on the drawing thread and its own stream.
#pragma once

#include <memory>
#include <span>

namespace mote {

class CudaTransfer {
 public:
  virtual ~CudaTransfer() = default;

  /// Whether the buffer is on the same GPU, so that the bytes need not pass through the host.
  virtual bool is_direct() const = 0;
  /// The transfer must be direct. Returns once the source may be reused.
  virtual void copy_to_buffer(std::span<const float> source) = 0;
  virtual void copy_to_host(std::span<const float> source, float* target) = 0;
};

/// The buffer is the current context's, and must keep its size while the transfer lives. Throws RunError.
std::unique_ptr<CudaTransfer> make_cuda_transfer(unsigned buffer);

}  // namespace mote
