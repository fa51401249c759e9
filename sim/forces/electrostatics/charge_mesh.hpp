#pragma once

#include "kernels/electrostatics/mesh.hpp"
#include "sim/domain/halo_exchange.hpp"
#include "sim/forces/term/force_term.hpp"

namespace mote {

/// What a mesh spreads: charges, or for dispersion the square roots of the coefficients of r^-6.
struct MeshSources {
  const double* by_tag;
  double largest;
  bool is_dispersion = false;
};

/// The long-range part of an Ewald sum. Every rank has the whole mesh, and transforms it.
template <class Real>
class ChargeMesh {
 public:
  ChargeMesh(const TermContext& context, MeshSources sources, MeshShape shape)
      : device_(context.device),
        particles_(context.particles),
        sources_(sources),
        shape_(shape),
        transform_(device_.plan_transform({shape.size, particles_.replicas(),
                                           std::is_same_v<Real, float> ? Precision::mixed : Precision::full,
                                           values_.data(), modes_.data()})) {
    words_.zero();
    to_edges_.zero();
    if (context.ranks != nullptr) exchange_ = std::make_unique<HaloExchange>(device_, *context.ranks);
  }

  const MeshShape& shape() const { return shape_; }

  /// This reads only the positions and the boxes, so it can run beside the other terms.
  void queue_potential(AbortFlag abort_flag, double alpha, bool with_virial,
                       const TileTables& tiles = {}) const {
    // One point holds 64 of the largest charges, or in double 4096. A cell is narrower than a third of the
    // cutoff.
    const double words_per_charge =
        std::ldexp(1, (std::is_same_v<Real, float> ? 24 : 50) - std::ilogb(sources_.largest));
    device_.for_each(abort_flag, particles_.count(),
                     PlaceOnMesh<Real>{particles_.view(), sources_.by_tag, shape_, packed_positions_.data(),
                                       to_edges_.data()});
    device_.for_each(
        abort_flag, particles_.count(),
        SpreadCharges<Real>{packed_positions(), static_cast<Real>(words_per_charge), words_.data(), tiles});
    if (exchange_) exchange_->allreduce_words(words_.span());
    device_.for_each(abort_flag, static_cast<int32_t>(words_.size() / 2),
                     ReadMesh<Real>{words_.data(), values_.data(), static_cast<Real>(1 / words_per_charge)});
    transform_->forward();
    const SolveModes<Real> solve{shape_,
                                 to_edges_.data(),
                                 sharpening_.data(),
                                 static_cast<Real>(square(half_turn / alpha)),
                                 modes_.data(),
                                 sources_.is_dispersion};
    if (with_virial) {
      device_.reduce(abort_flag, shape_.modes(), solve, sums_.span());
    } else {
      device_.for_each(abort_flag, static_cast<int32_t>(modes_.size()), solve);
    }
    transform_->backward();
    device_.for_each(abort_flag, particles_.count(),
                     GatherPotential<Real>{packed_positions(), values_.data(), readings_.data()});
  }

  void queue_forces(AbortFlag abort_flag, const ForceOutput<Real>& output) const {
    device_.for_each(
        abort_flag, particles_.count(),
        AddMeshForces<Real>{packed_positions(), readings_.data(), to_edges_.data(), sums_.data(), output});
  }

 private:
  MeshPositions<Real> packed_positions() const {
    return {shape_, packed_positions_.data(), particles_.per_replica(), particles_.replicas()};
  }

  /// Hockney and Eastwood's least-squares choice. The shortest wave has no direction, and is left out.
  static std::vector<Real> sharpening_of(const MeshShape& shape) {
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

  Device& device_;
  const Particles& particles_;
  MeshSources sources_;
  MeshShape shape_;
  PerParticle<MeshPosition<Real>> packed_positions_{particles_};
  PerParticle<MeshReading<Real>> readings_{particles_};
  Buffer<UpperTriangular> to_edges_{device_, static_cast<size_t>(particles_.replicas())};
  Buffer<MeshWord<Real>> words_{device_, to_edges_.size() * shape_.points()};
  Buffer<Real> values_{device_, words_.size()};
  Buffer<Mode<Real>> modes_{device_, to_edges_.size() * shape_.modes()};
  Buffer<Real> sharpening_{device_, sharpening_of(shape_)};
  Buffer<Totals> sums_{device_, to_edges_.size()};
  std::unique_ptr<Transform> transform_;
  std::unique_ptr<HaloExchange> exchange_;
};

}  // namespace mote
