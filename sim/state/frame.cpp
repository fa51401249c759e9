#include "sim/state/frame.hpp"

namespace mote {

Frame::Frame(Device& device, int32_t particles, bool with_accelerations, Memory memory)
    : fields_(device, memory), count_(particles) {
  for (const FieldLayout& field : field_layouts()) {
    const bool is_wanted = field.changes && (field.travels || with_accelerations);
    if (is_wanted || field.name == std::string_view("tag")) fields_.allocate(field, particles);
  }
}

void Frame::unpack(State& state, int32_t replica) const {
  ParticleView copy;
  fields_.point(copy, count_);
  const auto count = static_cast<int32_t>(count_ / boxes_.size());
  const auto by_tag = [&](std::vector<Vec3d>& target, const auto& value_of) {
    target.resize(count);
    for (int32_t i = replica * count; i < (replica + 1) * count; ++i) target[copy.tag[i]] = value_of(i);
  };
  const Box box = boxes_[replica];
  by_tag(state.position, [&](int32_t i) { return copy.position.load(i) + box.shift(copy.image.load(i)); });
  by_tag(state.velocity, [&](int32_t i) { return copy.velocity.load(i); });
  if (copy.acceleration.data != nullptr) {
    by_tag(state.acceleration, [&](int32_t i) { return copy.acceleration.load(i); });
  }
  state.step = step;
  state.time = time;
  state.box = box;
  state.energy = energy;
}

}  // namespace mote
