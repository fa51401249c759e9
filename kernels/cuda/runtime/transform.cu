#include <cufft.h>

#include "kernels/core/shared_library.hpp"
#include "kernels/cuda/runtime/launch.cuh"

namespace mote::gpu {
namespace {

struct Cufft {
  SharedLibrary library{("libcufft.so." + std::to_string(CUFFT_VER_MAJOR)).c_str(),
                        "the CUDA Toolkit's cuFFT, which PME needs on a GPU, and put it on LD_LIBRARY_PATH",
                        MOTE_CUFFT_FOLDER};
  MOTE_IMPORT(cufftCreate);
  MOTE_IMPORT(cufftDestroy);
  MOTE_IMPORT(cufftSetAutoAllocation);
  MOTE_IMPORT(cufftMakePlanMany);
  MOTE_IMPORT(cufftSetWorkArea);
  MOTE_IMPORT(cufftSetStream);
  MOTE_IMPORT(cufftExecR2C);
  MOTE_IMPORT(cufftExecC2R);
  MOTE_IMPORT(cufftExecD2Z);
  MOTE_IMPORT(cufftExecZ2D);
};

const Cufft& cufft() {
  static const Cufft functions;
  return functions;
}

void check_cufft(cufftResult status) {
  if (status != CUFFT_SUCCESS)
    throw RunError("the GPU failed while transforming the mesh: cuFFT's error " + std::to_string(status));
}

struct CufftPlan {
  CufftPlan() { check_cufft(cufft().cufftCreate(&handle)); }
  CufftPlan(const CufftPlan&) = delete;
  CufftPlan& operator=(const CufftPlan&) = delete;
  ~CufftPlan() { cufft().cufftDestroy(handle); }

  /// Returns the bytes of work space that it needs.
  size_t make(const TransformJob& job, cufftType type) const {
    int sizes[] = {job.size.z, job.size.y, job.size.x};
    size_t bytes = 0;
    check_cufft(cufft().cufftSetAutoAllocation(handle, 0));
    check_cufft(
        cufft().cufftMakePlanMany(handle, 3, sizes, nullptr, 1, 0, nullptr, 1, 0, type, job.meshes, &bytes));
    return bytes;
  }

  cufftHandle handle = 0;
};

class CufftTransform final : public Transform {
 public:
  CufftTransform(Device& device, const Queue& queue, const TransformJob& job)
      : queue_(queue), job_(job), work_(device) {
    work_.reserve(std::max({forward_.make(job, is_float() ? CUFFT_R2C : CUFFT_D2Z),
                            backward_.make(job, is_float() ? CUFFT_C2R : CUFFT_Z2D), size_t{1}}));
    for (const cufftHandle plan : {forward_.handle, backward_.handle})
      check_cufft(cufft().cufftSetWorkArea(plan, work_.data()));
  }

  void forward() override {
    is_float() ? run(cufft().cufftExecR2C, forward_, job_.values, job_.modes)
               : run(cufft().cufftExecD2Z, forward_, job_.values, job_.modes);
  }

  void backward() override {
    is_float() ? run(cufft().cufftExecC2R, backward_, job_.modes, job_.values)
               : run(cufft().cufftExecZ2D, backward_, job_.modes, job_.values);
  }

 private:
  bool is_float() const { return job_.precision == Precision::mixed; }

  template <class From, class To>
  void run(cufftResult (*execute)(cufftHandle, From*, To*), const CufftPlan& plan, void* from,
           void* to) const {
    check_cufft(cufft().cufftSetStream(plan.handle, queue_.stream));
    check_cufft(execute(plan.handle, static_cast<From*>(from), static_cast<To*>(to)));
  }

  const Queue& queue_;
  TransformJob job_;
  CufftPlan forward_, backward_;
  Buffer<std::byte> work_;
};

}  // namespace

std::unique_ptr<Transform> plan_transform(Device& device, const Queue& queue, const TransformJob& job) {
  return std::make_unique<CufftTransform>(device, queue, job);
}

}  // namespace mote::gpu
