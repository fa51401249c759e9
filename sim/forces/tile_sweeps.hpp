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
class NearListSpace {
 public:
  explicit NearListSpace(const TermContext& context)
      : device_(context.device),
        numbered_(device_, context.particles.count()),
        counts_(device_, numbered_.size()),
        entries_(device_) {}

  size_t capacity() const { return entries_.size(); }

  NearLists<Real> queue(const ForceRequest& request, double cutoff) {
    const TileTables tables = request.lists->tables();
    entries_.reserve(counts_.size() * tables.capacity.chunks_per_particle * chunk_entries);
    const NearLists<Real> near{entries_.data(), counts_.data(), counts_.size()};
    device_.apply_force(
        request.gate, static_cast<int32_t>(counts_.size()),
        NumberSites<Real>{request.lists->order().sites<Real>(request.site_buffer), numbered_.data()});
    device_.pair_forces(request.gate,
                        NearPass<Real>{tables, numbered_.span(), static_cast<Real>(square(cutoff)), near});
    return near;
  }

 private:
  Device& device_;
  Buffer<Site<Real>> numbered_;
  Buffer<int32_t> counts_;
  Buffer<Near<Real>> entries_;
};

}  // namespace mote
