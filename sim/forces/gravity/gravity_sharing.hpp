#pragma once

#include "kernels/gravity/gravity_result.hpp"
#include "sim/domain/halo_exchange.hpp"
#include "sim/forces/term/force_term.hpp"

namespace mote {

/// Under gravity every rank holds all the bodies, and finds the forces on its share of them.
class GravitySharing {
 public:
  explicit GravitySharing(const TermContext& context) : device_(context.device) {
    if (context.ranks == nullptr) return;
    share_ = context.ranks->share();
    processors_ = context.ranks->fewest_processors();
    exchange_.emplace(device_, *context.ranks);
  }

  WorkShare share() const { return share_; }
  int32_t processors() const { return processors_; }

  template <class T>
  void allreduce_words(std::span<T> values) {
    if (exchange_) exchange_->allreduce_words(values);
  }

  /// Each rank has found its share of these values, and gets them all.
  template <class T>
  void pool_slices(std::span<T> values) {
    if (!exchange_) return;
    const auto count = static_cast<int32_t>(values.size());
    device_.zero(values.data(), sizeof(T) * share_.begin(count));
    device_.zero(values.data() + share_.end(count), sizeof(T) * (count - share_.end(count)));
    allreduce_words(
        std::span(reinterpret_cast<uint32_t*>(values.data()), values.size_bytes() / sizeof(uint32_t)));
  }

  /// Gives every rank the results of all. `order` is that in which the bodies were shared out.
  void pool(const GravityResult& result, std::span<const int32_t> order = {}) {
    if (!exchange_) return;
    device_.for_each({}, result.particles.count(), KeepShare{share_, order, result});
    allreduce_words(std::span(result.particles.acceleration.data, 3 * result.particles.acceleration.stride));
    if (!result.energy_virials.empty()) allreduce_words(result.energy_virials);
  }

 private:
  Device& device_;
  WorkShare share_;
  int32_t processors_ = device_.info().processors;
  std::optional<HaloExchange> exchange_;
};

}  // namespace mote
