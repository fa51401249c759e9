#pragma once

#include "kernels/ops/registry.hpp"
#include "sim/forces/force_term.hpp"
#include "sim/ranks/courier.hpp"

namespace mote {

/// Under gravity every rank holds all the bodies, and finds the forces on its share of them.
class GravitySharing {
 public:
  explicit GravitySharing(const TermContext& context) : device_(context.device) {
    if (context.ranks == nullptr) return;
    share_ = context.ranks->share();
    courier_.emplace(device_, *context.ranks);
  }

  WorkShare share() const { return share_; }

  template <class T>
  void add_up(std::span<T> values) {
    if (courier_) courier_->add_up(values);
  }

  /// Gives every rank the results of all. `order` is that in which the bodies were shared out.
  void pool(const GravityResult& result, std::span<const int32_t> order = {}) {
    if (!courier_) return;
    device_.for_each({}, result.particles.count(), KeepShare{share_, order, result});
    add_up(std::span(result.particles.acceleration.data, 3 * result.particles.acceleration.stride));
    if (!result.tallies.empty()) add_up(result.tallies);
  }

 private:
  Device& device_;
  WorkShare share_;
  std::optional<Courier> courier_;
};

}  // namespace mote
