#include "sim/domain/output_copy.hpp"

#include "kernels/comm/halo.hpp"

#include <bit>

namespace mote {

OutputCopy::OutputCopy(Device& device, const System& id_range)
    : device_(device),
      ranks_(*id_range.id_range.ranks),
      homes_(Cuts::between(id_range.id_range)),
      particles_(device, {&id_range, 1}),
      shares_(std::make_shared<Buffer<EnergyVirial<double>>>(device)),
      migration_(device, ranks_),
      keys_(device),
      sorted_keys_(device),
      indices_(device),
      sorted_indices_(device) {}

void OutputCopy::gather(const Particles& divided, const Buffer<EnergyVirial<double>>* shares) {
  const int32_t count = divided.count();
  const auto key_bits = static_cast<int>(std::bit_width(static_cast<uint32_t>(divided.per_replica())));
  sorted_keys_.make_room(std::max(count, particles_.count()));
  device_.for_each({}, count, KeyByTag{divided.view().tag.data(), keys_.make_room(count).data()});
  device_.for_each({}, count, CountUp{indices_.make_room(count).data()});
  device_.sort({keys_.first(count), indices_.first(count), sorted_keys_.first(count),
                sorted_indices_.make_room(count), key_bits});
  if (shares != nullptr) shares_->reserve(particles_.count());
  const auto field_list_of = [&](uint64_t* keys, const ParticleView& view,
                                 const Buffer<EnergyVirial<double>>* energy_virials) {
    FieldList field_list = FieldList().add(keys);
    ParticleView::for_each_field([&](auto array, Field field) {
      if (field.changes) field_list.add(view.*array);
    });
    return shares != nullptr ? field_list.add(energy_virials->data()) : field_list;
  };
  migration_.send(sorted_keys_.first(count), sorted_indices_.data(), homes_.starts,
                  field_list_of(keys_.data(), divided.view(), shares), key_bits, ranks_.traffic.output);
  migration_.unpack(field_list_of(sorted_keys_.data(), particles_.view(), shares_.get()));
  particles_.copy_boxes(divided);
}

}  // namespace mote
