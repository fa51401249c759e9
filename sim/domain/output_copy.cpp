#include "sim/domain/output_copy.hpp"

#include <bit>

#include "kernels/comm/halo.hpp"

namespace mote {

OutputCopy::OutputCopy(Device& device, const System& system)
    : device_(device),
      ranks_(*system.id_range.ranks),
      cuts_(Cuts::between(system.id_range)),
      particles_(device, {&system, 1}),
      per_atom_(std::make_shared<Buffer<EnergyVirial<double>>>(device)) {}

void OutputCopy::gather(const Particles& divided, const Buffer<EnergyVirial<double>>* per_atom) {
  const int32_t count = divided.count();
  const auto key_bits = static_cast<int>(std::bit_width(static_cast<uint32_t>(divided.per_replica())));
  sorted_keys_.make_room(std::max(count, particles_.count()));
  device_.for_each({}, count, KeyByTag{divided.view().tag.data(), keys_.make_room(count).data()});
  device_.for_each({}, count, CountUp{indices_.make_room(count).data()});
  device_.sort({keys_.first(count), indices_.first(count), sorted_keys_.first(count),
                sorted_indices_.make_room(count), key_bits});
  if (per_atom != nullptr) per_atom_->reserve(particles_.count());
  const auto field_list_of = [&](uint64_t* keys, const ParticleView& view,
                                 const Buffer<EnergyVirial<double>>* energy_virials) {
    FieldList field_list = FieldList().add(keys);
    ParticleView::for_each_field([&](auto array, Field field) {
      if (field.changes) field_list.add(view.*array);
    });
    return per_atom != nullptr ? field_list.add(energy_virials->data()) : field_list;
  };
  migration_.send(sorted_keys_.first(count), sorted_indices_.data(), cuts_.starts,
                  field_list_of(keys_.data(), divided.view(), per_atom), key_bits, ranks_.traffic.output);
  migration_.unpack(field_list_of(sorted_keys_.data(), particles_.view(), per_atom_.get()));
  particles_.copy_boxes(divided);
}

}  // namespace mote
