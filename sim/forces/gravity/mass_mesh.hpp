#pragma once

#include <numeric>

#include "kernels/periodic/spread_masses.hpp"
#include "sim/forces/electrostatics/charge_mesh.hpp"

namespace mote {

/// A system's masses on a mesh that fills its box, in the steps that ChargeMesh takes for charges.
template <class Real>
class MassMesh {
 public:
  /// The modes take the place of the words, which are read by then.
  static constexpr double bytes_per_point = sizeof(uint64_t) + 2 * sizeof(Real);

  MassMesh(Device& device, const System& system, Vec3i size)
      : device_(device),
        shape_{size, 0},
        per_edge_(reciprocals(system.state.box.size)),
        per_mass_(std::ldexp(1.0, -std::ilogb(std::ranges::max(system.mass)))),
        total_(std::accumulate(system.mass.begin(), system.mass.end(), 0.0) * per_mass_),
        words_per_mass_(std::ldexp(1.0, std::min(SpreadMasses<Real>::charge_bits, 61 - std::ilogb(total_)))),
        placed_(device, system.size()),
        transform_(
            device.plan_transform({size, 1, std::is_same_v<Real, float> ? Precision::mixed : Precision::full,
                                   values_.data(), words_.data()})) {
    words_.zero();
  }

  /// Masses on the mesh are the deck's times this power of two, and add up to total().
  double per_mass() const { return per_mass_; }
  double total() const { return total_; }
  const MeshShape& shape() const { return shape_; }
  std::span<const MeshPosition<Real>> placed() const { return placed_.span(); }
  const Real* sharpening() const { return sharpening_.data(); }
  Mode<Real>* modes() const { return reinterpret_cast<Mode<Real>*>(words_.data()); }

  /// Places the bodies in this sequence, or in their own if it is null, and finds the modes of their mass.
  void transform(const ParticleView& particles, const int32_t* sequence, int32_t order) {
    if (std::exchange(shape_.order, order) != order) sharpening_ = {device_, sharpening_of<Real>(shape_)};
    device_.zero(modes(), mode_bytes());
    device_.for_each({}, particles.count(),
                     SpreadMasses<Real>{{positions(), static_cast<Real>(words_per_mass_), words_.data()},
                                        particles,
                                        sequence,
                                        per_edge_,
                                        per_mass_});
    device_.for_each(
        {}, shape_.points() / 2,
        ReadMesh<Real, uint64_t>{words_.data(), values_.data(), static_cast<Real>(1 / words_per_mass_)});
    transform_->forward();
  }

  /// Turns the modes into a potential, and reads that at each place. `to_edges` is on the device.
  void gather(const MeshKernel<Real>& kernel, const UpperTriangular* to_edges, MeshReading<Real>* readings) {
    device_.for_each({}, shape_.modes(),
                     SolveModes<Real>{shape_, to_edges, sharpening(), kernel, modes(), -1});
    transform_->backward();
    device_.for_each({}, positions().per_replica,
                     GatherPotential<Real>{positions(), values_.data(), readings});
  }

 private:
  size_t mode_bytes() const { return sizeof(Mode<Real>) * shape_.modes(); }
  MeshPositions<Real> positions() const {
    return {shape_, placed_.data(), static_cast<int32_t>(placed_.size()), 1};
  }

  Device& device_;
  MeshShape shape_;
  Vec3d per_edge_;
  double per_mass_, total_, words_per_mass_;
  Buffer<MeshPosition<Real>> placed_;
  Buffer<uint64_t> words_{device_, std::max<size_t>(shape_.points(), mode_bytes() / sizeof(uint64_t))};
  Buffer<Real> values_{device_, static_cast<size_t>(shape_.points())};
  Buffer<Real> sharpening_{device_};
  std::unique_ptr<Transform> transform_;
};

}  // namespace mote
