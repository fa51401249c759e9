#pragma once

#include "kernels/electrostatics/mesh.hpp"
#include "sim/domain/halo_exchange.hpp"
#include "sim/forces/term/force_term.hpp"

namespace mote {

/// What a mesh spreads: charges, or for dispersion the square roots of the coefficients of r^-6.
struct MeshSources {
  const double* by_tag;
  double largest;
};

template <class Real>
MeshKernel<Real> gaussian_kernel(double alpha, bool is_dispersion = false) {
  return {.width2 = static_cast<Real>(square(half_turn / alpha)), .is_dispersion = is_dispersion};
}

/// Hockney and Eastwood's least-squares choice. The shortest wave has no direction, and is left out.
template <class Real>
std::vector<Real> sharpening_of(const MeshShape& shape) {
  constexpr int aliases = 8;
  std::vector<Real> factors;
  for (int axis = 0; axis < 3; ++axis) {
    const int32_t size = shape.size[axis];
    factors.push_back(1);
    for (int32_t index = 1; index < size; ++index) {
      const double angle = half_turn * std::min(index, size - index) / size;
      const auto power = [&](int alias) {
        return std::pow(std::sin(angle) / (angle + half_turn * alias), 2 * shape.order);
      };
      double sum = 0;
      for (int alias = -aliases; alias <= aliases; ++alias) sum += power(alias);
      factors.push_back(2 * index == size ? 0 : static_cast<Real>(power(0) / square(sum)));
    }
  }
  return factors;
}

/// The long-range part of an Ewald sum. Every rank has the whole mesh, and transforms it.
template <class Real>
class ChargeMesh {
 public:
  /// `sequence` is that of SpreadCharges, and empty for the particles' own.
  ChargeMesh(const TermContext& context, MeshSources sources, MeshShape shape, OpenAxis open = {},
             std::span<const int32_t> sequence = {})
      : device_(context.device),
        particles_(context.particles),
        sources_(sources),
        shape_(shape),
        open_(open),
        sequence_(sequence),
        transform_(device_.plan_transform({shape.size, particles_.replicas(),
                                           std::is_same_v<Real, float> ? Precision::mixed : Precision::full,
                                           values_.data(), modes_.data()})) {
    words_.zero();
    to_edges_.zero();
    if (context.ranks != nullptr) exchange_ = std::make_unique<HaloExchange>(device_, *context.ranks);
  }

  const MeshShape& shape() const { return shape_; }

  /// This reads only the positions and the boxes, so it can run beside the other terms.
  void queue_potential(AbortFlag abort_flag, const MeshKernel<Real>& kernel, bool with_virial) const {
    // One point holds 256 of the largest charges, or in double 4096.
    const double words_per_charge =
        std::ldexp(1, SpreadCharges<Real>::charge_bits - std::ilogb(sources_.largest));
    const auto places = sequence_.empty() ? particles_.count() : static_cast<int32_t>(sequence_.size());
    const MeshPositions<Real> positions{shape_, placed_.make_room(places).data(),
                                        places / particles_.replicas(), particles_.replicas()};
    device_.for_each(abort_flag, places,
                     SpreadCharges<Real>{{positions, static_cast<Real>(words_per_charge), words_.data()},
                                         particles_.view(),
                                         sequence_.data(),
                                         sources_.by_tag,
                                         to_edges_.data(),
                                         open_});
    if (exchange_) exchange_->allreduce_words(words_.span());
    device_.for_each(abort_flag, static_cast<int32_t>(words_.size() / 2),
                     ReadMesh<Real>{words_.data(), values_.data(), static_cast<Real>(1 / words_per_charge)});
    transform_->forward();
    const SolveModes<Real> solve{shape_, to_edges_.data(), sharpening_.data(),
                                 kernel, modes_.data(),    open_.axis};
    if (with_virial) {
      device_.reduce(abort_flag, shape_.modes(), solve, sums_.span());
    } else {
      device_.for_each(abort_flag, static_cast<int32_t>(modes_.size()), solve);
    }
    transform_->backward();
    device_.for_each(abort_flag, places, GatherPotential<Real>{positions, values_.data(), readings_.data()});
  }

  MeshResults<Real> results() const { return {readings_.data(), to_edges_.data(), sums_.data()}; }

  void queue_forces(AbortFlag abort_flag, const ForceOutput<Real>& output) const {
    device_.for_each(abort_flag, particles_.count(), AddMeshForces<Real>{results(), output});
  }

  /// A halt in the middle of a step may leave some charges spread.
  void clear() { words_.zero(); }

 private:
  Device& device_;
  const Particles& particles_;
  MeshSources sources_;
  MeshShape shape_;
  OpenAxis open_;
  std::span<const int32_t> sequence_;
  mutable Buffer<MeshPosition<Real>> placed_{device_, std::max<size_t>(sequence_.size(), particles_.held())};
  PerParticle<MeshReading<Real>> readings_{particles_};
  Buffer<UpperTriangular> to_edges_{device_, static_cast<size_t>(particles_.replicas())};
  Buffer<MeshWord<Real>> words_{device_, to_edges_.size() * shape_.points()};
  Buffer<Real> values_{device_, words_.size()};
  Buffer<Mode<Real>> modes_{device_, to_edges_.size() * shape_.modes()};
  Buffer<Real> sharpening_{device_, sharpening_of<Real>(shape_)};
  Buffer<Totals> sums_{device_, to_edges_.size()};
  std::unique_ptr<Transform> transform_;
  std::unique_ptr<HaloExchange> exchange_;
};

}  // namespace mote
