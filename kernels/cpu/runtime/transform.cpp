// FFTW's own threads would make the result depend on their number, and a measured plan on the clock. So each
// plane is transformed by itself, then each pair of rows along z. An even mesh keeps all of them aligned
// alike.
#include <fftw3.h>

#include <mutex>
#include <utility>

#include "kernels/cpu/runtime/hot_loops.hpp"
#include "kernels/cpu/runtime/parallel.hpp"

namespace mote::cpu {
namespace {

/// FFTW has a function of its own for each precision.
template <class Real>
constexpr auto in_precision(auto for_float, auto for_double) {
  constexpr size_t index = std::is_same_v<Real, float> ? 0 : 1;
  return std::get<index>(std::pair(for_float, for_double));
}

template <class Real>
struct Fftw {
  using Complex = Real[2];
  using Plan = std::conditional_t<std::is_same_v<Real, float>, fftwf_plan, fftw_plan>;
  static constexpr auto plan_forward = in_precision<Real>(fftwf_plan_dft_r2c_2d, fftw_plan_dft_r2c_2d);
  static constexpr auto plan_backward = in_precision<Real>(fftwf_plan_dft_c2r_2d, fftw_plan_dft_c2r_2d);
  static constexpr auto plan_lines = in_precision<Real>(fftwf_plan_many_dft, fftw_plan_many_dft);
  static constexpr auto forward = in_precision<Real>(fftwf_execute_dft_r2c, fftw_execute_dft_r2c);
  static constexpr auto backward = in_precision<Real>(fftwf_execute_dft_c2r, fftw_execute_dft_c2r);
  static constexpr auto lines = in_precision<Real>(fftwf_execute_dft, fftw_execute_dft);
  static constexpr auto destroy = in_precision<Real>(fftwf_destroy_plan, fftw_destroy_plan);
};

std::mutex planner_mutex;

template <class Real>
class FftwTransform final : public Transform {
  using Library = Fftw<Real>;
  using Complex = typename Library::Complex;
  struct Destroy {
    void operator()(typename Library::Plan plan) const {
      const std::lock_guard lock(planner_mutex);
      Library::destroy(plan);
    }
  };
  using Plan = std::unique_ptr<std::remove_pointer_t<typename Library::Plan>, Destroy>;

 public:
  FftwTransform(int threads, const TransformJob& job)
      : threads_(threads),
        size_(job.size),
        meshes_(job.meshes),
        row_(size_.x / 2 + 1),
        values_(static_cast<Real*>(job.values)),
        modes_(static_cast<Complex*>(job.modes)) {
    const std::lock_guard lock(planner_mutex);
    const auto plan_lines = [&](int sign) {
      return Library::plan_lines(1, &size_.z, 2 * row_, modes_, nullptr, row_ * size_.y, 1, modes_, nullptr,
                                 row_ * size_.y, 1, sign, FFTW_ESTIMATE);
    };
    planes_forward_.reset(Library::plan_forward(size_.y, size_.x, values_, modes_, FFTW_ESTIMATE));
    planes_backward_.reset(Library::plan_backward(size_.y, size_.x, modes_, values_, FFTW_ESTIMATE));
    lines_forward_.reset(plan_lines(FFTW_FORWARD));
    lines_backward_.reset(plan_lines(FFTW_BACKWARD));
  }

  void forward() override {
    for_each_plane(
        [&](Real* values, Complex* modes) { Library::forward(planes_forward_.get(), values, modes); });
    run_lines(lines_forward_);
  }

  void backward() override {
    run_lines(lines_backward_);
    for_each_plane(
        [&](Real* values, Complex* modes) { Library::backward(planes_backward_.get(), modes, values); });
  }

 private:
  template <class Work>
  void for_each_plane(const Work& work) const {
    run_tasks(threads_, meshes_ * size_.z, [&](int64_t plane, int /*thread*/) {
      work(values_ + plane * size_.y * size_.x, modes_ + plane * size_.y * row_);
    });
  }

  void run_lines(const Plan& plan) const {
    const int32_t pairs = size_.y / 2;
    run_tasks(threads_, meshes_ * pairs, [&](int64_t task, int /*thread*/) {
      Complex* first = modes_ + (task / pairs * size_.z * size_.y + task % pairs * 2) * row_;
      Library::lines(plan.get(), first, first);
    });
  }

  int threads_;
  Vec3i size_;
  int32_t meshes_, row_;
  Real* values_;
  Complex* modes_;
  Plan planes_forward_, planes_backward_, lines_forward_, lines_backward_;
};

}  // namespace

std::unique_ptr<Transform> plan_transform(int threads, const TransformJob& job) {
  if (job.precision == Precision::mixed) return std::make_unique<FftwTransform<float>>(threads, job);
  return std::make_unique<FftwTransform<double>>(threads, job);
}

}  // namespace mote::cpu
