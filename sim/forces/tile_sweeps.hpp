// What the terms that sweep the tile lists share.
#pragma once

#include "kernels/ops/force_registry.hpp"
#include "kernels/ops/pass_registry.hpp"
#include "sim/forces/short_range_term.hpp"
#include "sim/neighbors/neighbor_lists.hpp"

namespace mote {

template <class Real>
ForcePass<Real> force_pass_for(const ForceRequest& request, const ForceOutput<Real>& output) {
  ForcePass<Real> pass{.tables = request.lists->tables(),
                       .sites = request.lists->order().sites<Real>(request.site_buffer),
                       .output = output,
                       .opens_next_step = request.next_step != nullptr};
  if (pass.opens_next_step) pass.next_step = std::get<OpenStep<Real>>(*request.next_step);
  return pass;
}

template <class Real>
Cargo sites_as_cargo(const ForceRequest& request) {
  return Cargo().add(request.lists->order().sites<Real>(request.site_buffer).data());
}

template <class Real>
class NearListSpace {
 public:
  explicit NearListSpace(const TermContext& context)
      : particles_(context.particles), numbered_(particles_), counts_(particles_), entries_(context.device) {}

  size_t capacity() const { return entries_.size(); }
  /// Of the last evaluation.
  NearLists<Real> lists() const { return {entries_.data(), counts_.data(), stride_}; }

  /// `cargo` is the sites, and whatever else the term reads of a neighbour.
  NearLists<Real> queue(const ForceRequest& request, double cutoff, const Cargo& cargo) {
    TileTables tables = request.lists->tables();
    stride_ = tables.tiled;
    const size_t entries = stride_ * tables.capacity.chunks_per_particle * chunk_entries;
    if (particles_.ranks() == nullptr) entries_.reserve(entries);
    const NearLists<Real> near{entries_.make_room(entries).data(), counts_.data(), stride_};
    request.lists->sweep_with(cargo, [&](TileKinds kinds) {
      tables.swept = kinds == border_tiles ? border_tiles | ghost_tiles : kinds;
      particles_.device().apply_force(
          request.gate, particles_.held(),
          NumberSites<Real>{request.lists->order().sites<Real>(request.site_buffer), numbered_.data()});
      particles_.device().pair_forces(
          request.gate, NearPass<Real>{tables, numbered_.span(), static_cast<Real>(square(cutoff)), near});
    });
    return near;
  }

 private:
  const Particles& particles_;
  PerParticle<Site<Real>> numbered_;
  PerParticle<int32_t> counts_;
  Buffer<Near<Real>> entries_;
  size_t stride_ = 0;
};

}  // namespace mote
