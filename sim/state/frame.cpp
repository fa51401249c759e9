#include "sim/state/frame.hpp"

namespace mote {

Frame::Frame(Device& device, int32_t particles, bool with_accelerations, Memory memory)
    : fields_(device, memory) {
  for (const Field field : {Field::position, Field::velocity, Field::image, Field::tag}) {
    fields_.allocate(field, particles);
  }
  if (with_accelerations) fields_.allocate(Field::acceleration, particles);
}

void Frame::unpack(State& state, int32_t replica) const {
  const std::span<const int32_t> tags = fields_.scalars<int32_t>(Field::tag);
  const auto count = static_cast<int32_t>(tags.size() / boxes_.size());
  const auto by_tag = [&](std::vector<Vec3d>& target, const auto& value_of) {
    target.resize(count);
    for (int32_t i = replica * count; i < (replica + 1) * count; ++i) target[tags[i]] = value_of(i);
  };
  const Vec3Array<double> position = fields_.vectors<double>(Field::position);
  const Vec3Array<double> velocity = fields_.vectors<double>(Field::velocity);
  const Vec3Array<double> acceleration = fields_.vectors<double>(Field::acceleration);
  const Vec3Array<int32_t> image = fields_.vectors<int32_t>(Field::image);
  const Box box = boxes_[replica];
  by_tag(state.position, [&](int32_t i) { return position.load(i) + box.shift(image.load(i)); });
  by_tag(state.velocity, [&](int32_t i) { return velocity.load(i); });
  if (acceleration.data != nullptr) {
    by_tag(state.acceleration, [&](int32_t i) { return acceleration.load(i); });
  }
  state.step = step;
  state.time = time;
  state.box = box;
  state.energy = energy;
}

}  // namespace mote
