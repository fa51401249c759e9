#include "sim/particles.hpp"

#include <numeric>
#include <stdexcept>

#include "kernels/ops/registry.hpp"

namespace mote {
namespace {

template <class Visit>
void for_each_field(Visit visit) {
  for (size_t index = 0; index < field_table.size(); ++index)
    visit(static_cast<Field>(index), field_table[index]);
}

template <class Word>
void add_planes(PlaneCopies<Word>& copies, std::span<Word> from, std::span<Word> to, int components) {
  const size_t count = from.size() / components;
  for (int component = 0; component < components; ++component, ++copies.count) {
    copies.from.at(copies.count) = from.data() + component * count;
    copies.to.at(copies.count) = to.data() + component * count;
  }
}

}  // namespace

FieldArrays::FieldArrays(Device& device, Memory memory) {
  for_each_field(
      [&](Field /*field*/, const FieldInfo& /*info*/) { buffers_.emplace_back(device, 0, memory); });
}

void FieldArrays::allocate(Field field, size_t count) {
  (*this)[field].reserve(count * field_table[static_cast<size_t>(field)].bytes_per_particle());
}

State Frame::state(int32_t replica) const {
  const std::span<const int32_t> tags = fields_.scalars<int32_t>(Field::tag);
  const auto count = static_cast<int32_t>(tags.size() / boxes_.size());
  const Planes<double> position = fields_.vectors<double>(Field::position);
  const Planes<double> velocity = fields_.vectors<double>(Field::velocity);
  const Planes<int32_t> image = fields_.vectors<int32_t>(Field::image);
  State result{step, time, boxes_[replica], std::vector<Vec3d>(count), std::vector<Vec3d>(count)};
  for (int32_t i = replica * count; i < (replica + 1) * count; ++i) {
    result.position[tags[i]] = position.load(i) + result.box.shift(image.load(i));
    result.velocity[tags[i]] = velocity.load(i);
  }
  return result;
}

Particles::Particles(Device& device, std::span<const System> replicas)
    : device_(device),
      per_replica_(replicas.front().size()),
      boxes_(device, replicas.size()),
      current_(device, Memory::device),
      spare_(device, Memory::device) {
  for (const System& system : replicas) {
    if (system.size() != per_replica_) throw std::invalid_argument("replicas must be equally large");
    host_boxes_.push_back(system.state.box);
  }
  boxes_.upload(host_boxes_);
  for_each_field([&](Field field, const FieldInfo& /*info*/) {
    current_.allocate(field, count());
    current_[field].zero();
  });

  const ParticleView target = view();
  std::vector<double> plane(per_replica_);
  std::vector<int32_t> tags(per_replica_);
  std::iota(tags.begin(), tags.end(), 0);
  size_t first = 0;
  for (const System& system : replicas) {
    const auto upload = [&](auto* to, const auto& from) {
      device.upload(to + first, from.data(), from.size() * sizeof(*to));
    };
    const auto upload_vectors = [&](Planes<double> to, const std::vector<Vec3d>& from) {
      for (int axis = 0; axis < 3; ++axis) {
        for (int32_t i = 0; i < per_replica_; ++i) plane[i] = from[i][axis];
        upload(to.data + axis * to.stride, plane);
      }
    };
    upload_vectors(target.position, system.state.position);
    upload_vectors(target.velocity, system.state.velocity);
    upload(target.mass.data(), system.mass);
    upload(target.type.data(), system.type);
    upload(target.tag.data(), tags);
    first += per_replica_;
  }
}

ParticleView Particles::view_of(const FieldArrays& arrays) const {
  return {.position = arrays.vectors<double>(Field::position),
          .velocity = arrays.vectors<double>(Field::velocity),
          .acceleration = arrays.vectors<double>(Field::acceleration),
          .image = arrays.vectors<int32_t>(Field::image),
          .mass = arrays.scalars<double>(Field::mass),
          .type = arrays.scalars<int32_t>(Field::type),
          .tag = arrays.scalars<int32_t>(Field::tag),
          .boxes = boxes_.span(),
          .per_replica = per_replica_};
}

void Particles::swap_arrays() {
  for_each_field([&](Field field, const FieldInfo& info) {
    if (!info.travels) return;
    spare_.allocate(field, count());
    std::swap(current_[field], spare_[field]);
  });
  array_set_ ^= 1;
}

void Particles::queue_permutation(std::span<const int32_t> source) const {
  Permute op{.source = source};
  for_each_field([&](Field field, const FieldInfo& info) {
    if (!info.travels) return;
    if (info.is_real) {
      add_planes(op.reals, spare_.scalars<double>(field), current_.scalars<double>(field), info.components);
    } else {
      add_planes(op.integers, spare_.scalars<int32_t>(field), current_.scalars<int32_t>(field),
                 info.components);
    }
  });
  device_.for_each({}, count(), op);
}

void Particles::capture(Frame& frame) const {
  for (const Field field : {Field::position, Field::velocity, Field::image, Field::tag}) {
    frame.fields_.allocate(field, count());
    device_.download(frame.fields_[field].data(), current_[field].data(), current_[field].size());
  }
  frame.boxes_ = host_boxes_;
}

std::vector<Vec3d> Particles::accelerations(int32_t replica) const {
  std::vector<double> raw = download<double>(Field::acceleration);
  const Planes<double> planes{raw.data(), raw.size() / 3};
  std::vector<Vec3d> values(count());
  for (int32_t i = 0; i < count(); ++i) values[i] = planes.load(i);
  return by_tag(values, replica);
}

}  // namespace mote
