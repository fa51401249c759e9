#include "sim/particles.hpp"

#include <numeric>
#include <stdexcept>

#include "kernels/ops/registry.hpp"

namespace mote {
namespace {

template <class Visit>
void for_each_field(Visit visit) {
  for (size_t index = 0; index < field_table.size(); ++index) {
    visit(static_cast<Field>(index), field_table[index]);
  }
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
  const Planes<double> position = fields_.vectors<double>(Field::position);
  const Planes<double> velocity = fields_.vectors<double>(Field::velocity);
  const Planes<double> acceleration = fields_.vectors<double>(Field::acceleration);
  const Planes<int32_t> image = fields_.vectors<int32_t>(Field::image);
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

Particles::Particles(Device& device, std::span<const System> replicas, Ranks* ranks)
    : device_(device),
      ranks_(ranks),
      per_replica_(replicas.front().size()),
      boxes_(device, replicas.size()),
      unflips_(replicas.size(), Triangle::identity()),
      index_of_tag_(device),
      swaps_(device),
      current_(device, Memory::device),
      spare_(device, Memory::device) {
  for (const System& system : replicas) {
    if (system.size() != per_replica_) throw std::invalid_argument("replicas must be equally large");
    host_boxes_.push_back(system.state.box);
  }
  const WorkShare share = ranks != nullptr ? ranks->share() : WorkShare{};
  held_ = count_ = (share.end(per_replica_) - share.begin(per_replica_)) * this->replicas();
  boxes_.upload(host_boxes_);
  for_each_field([&](Field field, const FieldInfo& /*info*/) {
    current_.allocate(field, count());
    current_[field].zero();
  });

  const ParticleView target = view();
  const auto upload = [&]<class T>(T* to, const auto& value_of) {
    std::vector<T> values;
    values.reserve(count());
    for (const System& system : replicas) {
      for (int32_t tag = share.begin(per_replica_); tag < share.end(per_replica_); ++tag)
        values.push_back(value_of(system, tag));
    }
    device.upload(to, values.data(), values.size() * sizeof(T));
  };
  for (int axis = 0; axis < 3; ++axis) {
    const size_t plane = axis * target.position.stride;
    upload(target.position.data + plane,
           [&](const System& from, int32_t tag) { return from.state.position[tag][axis]; });
    upload(target.velocity.data + plane,
           [&](const System& from, int32_t tag) { return from.state.velocity[tag][axis]; });
  }
  upload(target.mass.data(), [](const System& from, int32_t tag) { return from.mass[tag]; });
  upload(target.type.data(), [](const System& from, int32_t tag) { return from.type[tag]; });
  upload(target.tag.data(), [](const System& /*from*/, int32_t tag) { return tag; });
  if (!replicas.front().topology.empty() || !replicas.front().charge.empty())
    index_of_tag_ = {device, std::vector<int32_t>(replicas.size() * per_replica_, -1)};
  queue_tag_search();
}

void Particles::queue_tag_search(bool forgets) const {
  if (index_of_tag_.size() > 0) device_.for_each({}, held_, FindTags{view(), index_of_tag_.data(), forgets});
}

void Particles::reduce(Gate gate, const ReduceOp& op, std::span<Totals> results) const {
  if (count_ > 0) device_.reduce(gate, count_ / replicas(), op, results);
  if (ranks_ == nullptr) return;
  std::visit(
      [&]<class Op>(const Op&) {
        Totals totals = empty_totals<typename Op::Rule>();
        if (count_ > 0) device_.download(&totals, results.data(), sizeof(totals));
        const std::vector<Totals> all = ranks_->from_all<Totals>({&totals, 1});
        totals = std::accumulate(all.begin() + 1, all.end(), all.front(), combined<typename Op::Rule>);
        device_.upload(results.data(), &totals, sizeof(totals));
      },
      op);
}

Cargo Particles::cargo(Cargo first) const {
  for_each_field([&](Field field, const FieldInfo& info) {
    const auto words = static_cast<int32_t>(info.bytes_per_particle() / info.components / sizeof(uint32_t));
    for (int plane = 0; plane < info.components && info.travels; ++plane)
      first.add({current_[field].data() + plane * (current_[field].size() / info.components), words, false});
  });
  std::erase_if(luggage_, [](const auto& array) { return array.expired(); });
  for (const auto& array : luggage_) first.add(*array.lock());
  first.tags = view().tag.data();
  return first;
}

void Particles::make_room(int32_t count, int32_t ghosts) {
  queue_tag_search(true);
  count_ = count;
  held_ = count + ghosts;
  if (std::ssize(current_.scalars<int32_t>(Field::tag)) >= held_) return;
  for_each_field([&](Field field, const FieldInfo& /*info*/) {
    current_.allocate(field, held_ + held_ / 16);
    current_[field].zero();
  });
}

void Particles::gather(const void* own, size_t bytes_each, void* all) const {
  std::vector<std::byte> on_host(count_ * bytes_each);
  device_.download(on_host.data(), own, on_host.size());
  ranks_->gather(on_host, {static_cast<std::byte*>(all), all != nullptr ? per_replica_ * bytes_each : 0});
}

void Particles::gather(Particles* whole) const {
  for_each_field([&](Field field, const FieldInfo& info) {
    const auto plane_of = [&](const Particles& particles, int plane) {
      return particles.current_[field].data() + plane * (particles.current_[field].size() / info.components);
    };
    for (int plane = 0; plane < info.components; ++plane)
      gather(plane_of(*this, plane), info.bytes_per_particle() / info.components,
             whole != nullptr ? plane_of(*whole, plane) : nullptr);
  });
  if (whole == nullptr) return;
  whole->boxes_.upload(whole->host_boxes_ = host_boxes_);
  whole->queue_tag_search();
}

void Particles::pool(const Cargo::Array& by_tag) const {
  if (ranks_ == nullptr) return;
  const size_t words = by_tag.words;
  std::vector<int32_t> tags(count_);
  std::vector<uint32_t> held(words * per_replica_);
  std::vector<uint32_t> own(held.size());
  device_.download(tags.data(), view().tag.data(), std::span(tags).size_bytes());
  device_.download(held.data(), by_tag.data, std::span(held).size_bytes());
  for (const int32_t tag : tags) std::copy_n(&held[tag * words], words, &own[tag * words]);
  ranks_->add_up(std::as_writable_bytes(std::span(own)), sizeof(uint32_t));
  device_.upload(by_tag.data, own.data(), std::span(own).size_bytes());
}

Box Particles::unflipped_box(int32_t replica) const {
  Box unflipped = box(replica);
  (Triangle::edges_of(unflipped) * unflips_[replica]).become_edges_of(unflipped);
  return unflipped;
}

void Particles::flip_box(int32_t replica) {
  Box& own = host_boxes_[replica];
  // The margin keeps a box that hovers about one half from flipping back and forth.
  const auto turns = [&](double tilt, int along, int across) {
    const double lean = tilt / own.size[along];
    return own.periodic(along) && own.periodic(across) && std::abs(lean) > 0.55 ? -std::round(lean) : 0;
  };
  Triangle flip = Triangle::identity();
  flip.above.x = turns(own.xy, 0, 1);
  flip.above.z = turns(own.yz, 1, 2);
  flip.above.y = turns(own.xz + flip.above.z * own.xy, 0, 2);
  if (flip == Triangle::identity()) return;
  (Triangle::edges_of(own) * flip).become_edges_of(own);
  unflips_[replica] = flip.inverse() * unflips_[replica];
  boxes_.upload(host_boxes_);
  device_.for_each({}, count_ / replicas(),
                   RecountImages{view().image.from(replica * per_replica_), flip.inverse()});
}

ParticleView Particles::view_of(const FieldArrays& arrays) const {
  return {.position = arrays.vectors<double>(Field::position),
          .velocity = arrays.vectors<double>(Field::velocity),
          .acceleration = arrays.vectors<double>(Field::acceleration),
          .image = arrays.vectors<int32_t>(Field::image),
          .mass = arrays.scalars<double>(Field::mass).first(held_),
          .type = arrays.scalars<int32_t>(Field::type).first(held_),
          .tag = arrays.scalars<int32_t>(Field::tag).first(held_),
          .boxes = boxes_.span(),
          .per_replica = per_replica_,
          .ghosts = held_ - count_};
}

void Particles::swap_arrays() {
  for_each_field([&](Field field, const FieldInfo& info) {
    if (!info.travels) return;
    spare_.allocate(field, count());
    std::swap(current_[field], spare_[field]);
  });
  array_set_ ^= 1;
}

Permute Particles::copies(const FieldArrays& from, const FieldArrays& to) const {
  Permute op{.target = {{}, per_replica_}};
  for_each_field([&](Field field, const FieldInfo& info) {
    if (!info.travels) return;
    if (info.is_real) {
      add_planes(op.reals, from.scalars<double>(field), to.scalars<double>(field), info.components);
    } else {
      add_planes(op.integers, from.scalars<int32_t>(field), to.scalars<int32_t>(field), info.components);
    }
  });
  return op;
}

void Particles::queue_permutation(std::span<const int32_t> source) const {
  Permute op = copies(spare_, current_);
  op.source = source;
  device_.for_each({}, count(), op);
  queue_tag_search();
}

void Particles::queue_permutation(std::span<const int32_t> source, ChosenReplicas chosen) const {
  Permute out = copies(current_, spare_);
  Permute back = copies(spare_, current_);
  out.source = source;
  back.target = chosen;
  for (const Permute& op : {out, back}) device_.for_each({}, static_cast<int32_t>(source.size()), op);
  queue_tag_search();
}

void Particles::swap_replicas(const std::vector<ReplicaSwap>& swaps) {
  for (const ReplicaSwap& swap : swaps) {
    std::swap(host_boxes_[swap.first], host_boxes_[swap.second]);
    std::swap(unflips_[swap.first], unflips_[swap.second]);
  }
  boxes_.upload(host_boxes_);
  swaps_.reserve(replicas());
  swaps_.upload(swaps);
  device_.for_each({}, static_cast<int32_t>(swaps.size()) * per_replica_,
                   SwapReplicas{view(), swaps_.span()});
  queue_tag_search();
}

void Particles::capture(Frame& frame, int32_t first_replica) const {
  const size_t captured = frame.fields_.scalars<int32_t>(Field::tag).size();
  for_each_field([&](Field field, const FieldInfo& info) {
    const Buffer<std::byte>& target = frame.fields_[field];
    const size_t word = info.bytes_per_particle() / info.components;
    for (int plane = 0; plane < info.components && target.size() > 0; ++plane) {
      const size_t first =
          static_cast<size_t>(plane) * count() + static_cast<size_t>(first_replica) * per_replica_;
      device_.download(target.data() + plane * captured * word, current_[field].data() + first * word,
                       captured * word);
    }
  });
  const auto boxes = std::span(host_boxes_).subspan(first_replica, captured / per_replica_);
  frame.boxes_.assign(boxes.begin(), boxes.end());
}

void Particles::persist(const ReplicaArchives& archives) {
  if (archives.restoring()) queue_tag_search(true);
  for_each_field([&](Field field, const FieldInfo& info) {
    if (!info.travels) return;
    const std::string name = "particles/" + std::string(info.name);
    if (info.is_real) {
      keep<double>(archives, name, current_[field].span(), info.components);
    } else {
      keep<int32_t>(archives, name, current_[field].span(), info.components);
    }
  });
  for (const auto& [replica, archive] : archives) {
    archive.keep("boxes/0", host_boxes_[replica]);
    const std::string unflip = "unflips/0";
    if (archive.restoring() ? !archive.has(unflip + "x") : unflips_[replica] == Triangle::identity())
      continue;
    for (int axis = 0; axis < 3; ++axis) archive.keep(unflip + "xyz"[axis], unflips_[replica].above[axis]);
  }
  if (!archives.restoring()) return;
  boxes_.upload(host_boxes_);
  queue_tag_search();
}

}  // namespace mote
