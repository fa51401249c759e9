// The CPU works out the splines of several charges at once, and then takes each charge's part of a mesh a row
// at a time, with a point in each SIMD lane.
#pragma once

#include <algorithm>
#include <span>

#include "kernels/cpu/runtime/lanes.hpp"
#include "kernels/electrostatics/mesh.hpp"

namespace mote::cpu {

/// Holds the splines along one axis of a charge in each lane.
template <class Real, int Order>
struct alignas(32) SplineLanes {
  std::array<Lanes<Real>, Order> weight, slope;

  explicit SplineLanes(const Lanes<Real>& offsets) {
#pragma GCC unroll 1
    for (int lane = 0; lane < lanes; ++lane) {
      const Spline<Real, Order> spline(offsets[lane]);
      MOTE_UNROLL
      for (int k = 0; k < Order; ++k) {
        weight[k][lane] = spline.weight[k];
        slope[k][lane] = spline.slope[k];
      }
    }
  }
};

/// Holds up to one charge for each lane. The mesh's rows must be at least as long as the lanes.
template <class Real, int Order>
class ChargeBatch {
 public:
  ChargeBatch(const MeshShape& shape, std::span<const MeshPosition<Real>> charges)
      : shape_(shape), charges_(charges), y_(offsets(1)), z_(offsets(2)) {
    const SplineLanes<Real, Order> x(offsets(0));
    for (int k = 0; k < lanes; ++k) {
      MOTE_UNROLL
      for (int a = 0; a < Order; ++a) {
        x_weights_[padding + k * stride + a] = x.weight[a][k];
        x_slopes_[padding + k * stride + a] = x.slope[a][k];
      }
    }
  }

  /// Adds the kth charge to the planes from `begin` to `end`.
  template <class Sum>
  void spread(int k, Real words_per_charge, Sum* words, int32_t begin, int32_t end) const {
    const Real charge = charges_[k].charge * words_per_charge;
    const std::array rows = row_starts(k);
    for_each_window(k, [&](const Window& window) {
      for (int c = 0; c < Order; ++c) {
        const int32_t plane = plane_of(k, c);
        if (plane < begin || plane >= end) continue;
        Sum* const first = words + plane * shape_.size.y * shape_.size.x + window.first;
        const Real in_plane = charge * z_.weight[c][k];
        MOTE_UNROLL
        for (int b = 0; b < Order; ++b) {
          Sum* const row = first + rows[b];
          const Real amount = in_plane * y_.weight[b][k];
#pragma omp simd
          for (int lane = 0; lane < lanes; ++lane)
            row[lane] += widened<Sum>(MeshSpreading<Real>::rounded(amount, window.weight[lane]));
        }
      }
    });
  }

  MeshReading<Real> gather(int k, const Real* values) const {
    const std::array rows = row_starts(k);
    Lanes<Real> potential{};
    Vec3Lanes<Real> gradient;
    for_each_window(k, [&](const Window& window) {
      std::array<const Real*, Order> planes;
      for (int c = 0; c < Order; ++c)
        planes[c] = values + plane_of(k, c) * shape_.size.y * shape_.size.x + window.first;
#pragma omp simd
      for (int lane = 0; lane < lanes; ++lane) {
        Real plain = 0;
        Real along_y = 0;
        Real along_z = 0;
        MOTE_UNROLL
        for (int c = 0; c < Order; ++c) {
          Real value = 0;
          Real slope = 0;
          MOTE_UNROLL
          for (int b = 0; b < Order; ++b) {
            value = std::fma(y_.weight[b][k], (planes[c] + rows[b])[lane], value);
            slope = std::fma(y_.slope[b][k], (planes[c] + rows[b])[lane], slope);
          }
          plain = std::fma(z_.weight[c][k], value, plain);
          along_y = std::fma(z_.weight[c][k], slope, along_y);
          along_z = std::fma(z_.slope[c][k], value, along_z);
        }
        potential[lane] += window.weight[lane] * plain;
        gradient.x[lane] += window.slope[lane] * plain;
        gradient.y[lane] += window.weight[lane] * along_y;
        gradient.z[lane] += window.weight[lane] * along_z;
      }
    });
    const Real charge = charges_[k].charge;
    MeshReading<Real> reading{lane_sum(potential) * charge / 2, gradient.sum()};
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis)
      reading.force[axis] *= -charge * static_cast<Real>(shape_.size[axis]);
    return reading;
  }

 private:
  /// The splines along x lie between zeros, so that any run of points that overlaps one can be loaded whole.
  static constexpr int padding = lanes, stride = Order + padding;
  using PaddedSplines = std::array<Real, padding + lanes * stride>;

  /// Points to a charge's spline along x at the consecutive points from `first`.
  struct Window {
    int32_t first;
    const Real *weight, *slope;
  };

  Lanes<Real> offsets(int axis) const {
    RecordLanes<Real, Real> found;
    found.gather([&](size_t lane) { return &charges_[std::min(lane, charges_.size() - 1)].offset.x + axis; });
    return std::bit_cast<Lanes<Real>>(found);
  }

  int32_t plane_of(int k, int c) const { return shape_.wrapped(charges_[k].corner.z + c, 2); }

  std::array<int32_t, Order> row_starts(int k) const {
    std::array<int32_t, Order> starts;
    for (int b = 0; b < Order; ++b) starts[b] = shape_.wrapped(charges_[k].corner.y + b, 1) * shape_.size.x;
    return starts;
  }

  /// Calls run(window) once, or twice if the charge's rows wrap around.
  template <class Run>
  void for_each_window(int k, const Run& run) const {
    for (int32_t corner = charges_[k].corner.x; corner + Order > 0; corner -= shape_.size.x) {
      const int32_t first = std::clamp(corner, 0, shape_.size.x - lanes);
      const int32_t place = padding + k * stride + first - corner;
      run(Window{first, &x_weights_[place], &x_slopes_[place]});
    }
  }

  MeshShape shape_;
  std::span<const MeshPosition<Real>> charges_;
  SplineLanes<Real, Order> y_, z_;
  PaddedSplines x_weights_{}, x_slopes_{};
};

}  // namespace mote::cpu
