#include "sim/ranks/home.hpp"

#include <bit>

#include "kernels/ops/registry.hpp"

namespace mote {

Home::Home(Device& device, const System& slice)
    : device_(device),
      ranks_(*slice.slice.ranks),
      homes_(Cuts::between(slice.slice)),
      particles_(device, {&slice, 1}),
      shares_(std::make_shared<Buffer<Tally<double>>>(device)),
      migration_(device, ranks_),
      keys_(device),
      sorted_keys_(device),
      indices_(device),
      sorted_indices_(device) {}

void Home::gather(const Particles& divided, const Buffer<Tally<double>>* shares) {
  const int32_t count = divided.count();
  const auto key_bits = static_cast<int>(std::bit_width(static_cast<uint32_t>(divided.per_replica())));
  sorted_keys_.make_room(std::max(count, particles_.count()));
  device_.for_each({}, count, KeyByTag{divided.view().tag.data(), keys_.make_room(count).data()});
  device_.for_each({}, count, CountUp{indices_.make_room(count).data()});
  device_.sort({keys_.first(count), indices_.first(count), sorted_keys_.first(count),
                sorted_indices_.make_room(count), key_bits});
  if (shares != nullptr) shares_->reserve(particles_.count());
  const auto cargo_of = [&](uint64_t* keys, const ParticleView& view, const Buffer<Tally<double>>* tallies) {
    Cargo cargo =
        Cargo().add(keys).add(view.position).add(view.velocity).add(view.acceleration).add(view.image);
    return shares != nullptr ? cargo.add(tallies->data()) : cargo;
  };
  migration_.send(sorted_keys_.first(count), sorted_indices_.data(), homes_.starts,
                  cargo_of(keys_.data(), divided.view(), shares), key_bits, ranks_.traffic.output);
  migration_.unpack(cargo_of(sorted_keys_.data(), particles_.view(), shares_.get()));
  particles_.copy_boxes(divided);
}

}  // namespace mote
