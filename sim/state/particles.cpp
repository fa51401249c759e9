#include "sim/state/particles.hpp"

#include <bit>
#include <stdexcept>

#include "kernels/particles/tag_index.hpp"

namespace mote {
namespace {

template <class Word>
void add_planes(ArrayCopies<Word>& copies, std::span<Word> from, std::span<Word> to, int components) {
  const size_t count = from.size() / components;
  for (int component = 0; component < components; ++component, ++copies.count) {
    copies.from.at(copies.count) = from.data() + component * count;
    copies.to.at(copies.count) = to.data() + component * count;
  }
}

/// Output takes types from the system, and forces from the checkpoint.
void check_saved_types(const System& system, std::span<const int32_t> tags, std::span<const int32_t> types) {
  for (size_t k = 0; k < tags.size(); ++k) {
    if (system.type.at(tags[k]) != types[k])
      throw InputError(
          "this version gives the deck's particles other types than the checkpoint has; to go on from it, "
          "use it as the system of a new run");
  }
}

}  // namespace

Particles::Particles(Device& device, std::span<const System> replicas, Communicator* ranks)
    : device_(device),
      systems_(replicas),
      ranks_(ranks),
      per_replica_(ranks != nullptr ? system_.total() : system_.size()),
      count_(system_.size() * static_cast<int32_t>(replicas.size())),
      held_(count_),
      boxes_(device, replicas.size()) {
  for (const System& system : replicas) {
    if (system.size() != system_.size()) throw std::invalid_argument("replicas must be equally large");
  }
  if (ranks != nullptr) entries_ = {device, system_.entry};
  load([&](int32_t replica) -> const State& { return replicas[replica].state; });
}

void Particles::load(const std::function<const State&(int32_t)>& state_of) {
  const auto replicas = static_cast<int32_t>(systems_.size());
  host_boxes_.clear();
  for (int32_t replica = 0; replica < replicas; ++replica) host_boxes_.push_back(state_of(replica).box);
  boxes_.upload(host_boxes_);
  unflips_.assign(replicas, UpperTriangular::identity());
  for (const FieldLayout& field : field_layouts()) {
    current_.allocate(field, count());
    current_[field].zero();
  }

  const ParticleView target = view();
  const auto upload = [&]<class T>(T* to, const auto& value_of) {
    std::vector<T> values;
    values.reserve(count());
    for (int32_t replica = 0; replica < replicas; ++replica) {
      const State& state = state_of(replica);
      for (int32_t tag = 0; tag < system_.size(); ++tag)
        values.push_back(value_of(systems_[replica], state, tag));
    }
    device_.upload(to, values.data(), values.size() * sizeof(T));
  };
  for (int axis = 0; axis < 3; ++axis) {
    const size_t plane = axis * target.position.stride;
    upload(target.position.data + plane,
           [&](const System&, const State& from, int32_t tag) { return from.position[tag][axis]; });
    upload(target.velocity.data + plane,
           [&](const System&, const State& from, int32_t tag) { return from.velocity[tag][axis]; });
  }
  const double least_mass = system_.topology.has_sites() ? site_mass : 0;
  upload(target.mass.data(), [&](const System& from, const State&, int32_t tag) {
    return from.mass[tag] == 0 ? least_mass : from.mass[tag];
  });
  upload(target.type.data(), [](const System& from, const State&, int32_t tag) { return from.type[tag]; });
  const int32_t first_tag = ranks_ != nullptr ? static_cast<int32_t>(system_.id_range.first) : 0;
  upload(target.tag.data(), [&](const System&, const State&, int32_t tag) { return first_tag + tag; });
  queue_tag_search();
}

TagIndex Particles::index_of_tag() const {
  return {index_of_tag_.data(), view().tag.data(),
          ranks_ != nullptr ? static_cast<uint32_t>(index_of_tag_.size() - 1) : 0};
}

bool Particles::finds_tags() const {
  return !system_.topology.empty() || !system_.molecule_templates().charge.empty();
}

void Particles::queue_tag_search() const {
  if (!finds_tags()) return;
  index_of_tag_.reserve(ranks_ != nullptr ? std::bit_ceil(size_t{2} * held_ + 2) : held_);
  if (ranks_ != nullptr) index_of_tag_.zero();
  device_.for_each({}, held_, FindTags{view(), index_of_tag()});
}

FieldList Particles::field_list(FieldList first) const {
  for (const FieldLayout& field : field_layouts()) {
    const auto words = static_cast<int32_t>(field.word_bytes() / sizeof(uint32_t));
    for (int plane = 0; plane < field.components && field.travels; ++plane)
      first.add({current_[field].data() + plane * (current_[field].size() / field.components), words});
  }
  first.add(entries_.data());
  for (const auto& item : migrating_data_) {
    if (const auto data = item.lock()) first.add({data->bytes.data(), data->words});
  }
  return first;
}

std::shared_ptr<const MigratingData> Particles::add_migrating_data(size_t bytes_each) const {
  const auto migrating_data = std::make_shared<MigratingData>(
      MigratingData{Buffer<std::byte>(device_, bytes_each * held_), Buffer<std::byte>(device_),
                    static_cast<int32_t>(bytes_each / sizeof(uint32_t))});
  migrating_data->bytes.zero();
  std::erase_if(migrating_data_, [](const std::weak_ptr<MigratingData>& item) { return item.expired(); });
  migrating_data_.emplace_back(migrating_data);
  return migrating_data;
}

void Particles::set_aside() {
  for (const FieldLayout& field : field_layouts()) {
    if (field.travels) std::swap(current_[field], spare_[field]);
  }
  std::swap(entries_, spare_entries_);
  for (const auto& item : migrating_data_) {
    if (const auto data = item.lock()) std::swap(data->bytes, data->spare);
  }
}

void Particles::make_room(int32_t count, int32_t ghosts) {
  count_ = count;
  held_ = count + ghosts;
  entries_.make_room(held_);
  for (const auto& item : migrating_data_) {
    if (const auto data = item.lock()) data->bytes.make_room(sizeof(uint32_t) * data->words * held_);
  }
  for (const FieldLayout& field : field_layouts()) {
    if (current_[field].size() >= held_ * field.bytes_per_particle()) continue;
    current_.allocate(field, held_ + held_ / 16);
    current_[field].zero();
  }
}

std::pair<AllToAllPlan, std::vector<int32_t>> Particles::tags_for_output() const {
  std::vector<int32_t> tags = download_array(device_, view().tag.data(), count_);
  const Cuts cuts = Cuts::between(system_.id_range);
  AllToAllPlan all_to_all =
      distribute_rows(*ranks_, tags.size(), [&](size_t i) { return cuts.rank_of(tags[i]); });
  tags = all_to_all(std::move(tags));
  for (int32_t& tag : tags) {
    tag -= static_cast<int32_t>(system_.id_range.first);
    if (tag < 0 || tag >= system_.size()) Archive::fail("particles/tag");
  }
  return {std::move(all_to_all), std::move(tags)};
}

void Particles::fetch_entries() {
  auto [all_to_all, answers] = tags_for_output();
  check_saved_types(system_, answers, all_to_all(download_array(device_, view().type.data(), count_)));
  for (int32_t& tag : answers) tag = system_.entry[tag];
  entries_.upload(all_to_all.back(std::move(answers)));
}

void Particles::keep(const ReplicaArchives& archives, const std::string& name,
                     const MigratingData& migrating_data) const {
  if (ranks_ == nullptr) return archives.keep_on<int32_t>(device_, name, migrating_data.bytes.span());
  const size_t words = migrating_data.words;
  const auto [all_to_all, tags] = tags_for_output();
  std::vector<int32_t> by_tag(words * system_.size());
  std::vector<int32_t> rows(words * (archives.restoring() ? tags.size() : count_));
  if (archives.restoring()) {
    archives.only().collective_keep(name, by_tag, ranks_);
    for (size_t k = 0; k < tags.size(); ++k) std::copy_n(&by_tag[words * tags[k]], words, &rows[words * k]);
    rows = all_to_all.back(std::move(rows), words);
    return device_.upload(migrating_data.bytes.data(), rows.data(), std::span(rows).size_bytes());
  }
  device_.download(rows.data(), migrating_data.bytes.data(), std::span(rows).size_bytes());
  rows = all_to_all(std::move(rows), words);
  for (size_t k = 0; k < tags.size(); ++k) std::copy_n(&rows[words * k], words, &by_tag[words * tags[k]]);
  archives.only().collective_put(name, std::move(by_tag), ranks_);
}

Box Particles::unflipped_box(int32_t replica) const {
  Box unflipped = box(replica);
  (UpperTriangular::edges_of(unflipped) * unflips_[replica]).become_edges_of(unflipped);
  return unflipped;
}

void Particles::flip_box(int32_t replica) {
  Box& own = host_boxes_[replica];
  // The margin keeps a box that hovers about one half from flipping back and forth.
  const auto turns = [&](double tilt, int along, int across) {
    const double lean = tilt / own.size[along];
    return own.periodic(along) && own.periodic(across) && std::abs(lean) > 0.55 ? -std::round(lean) : 0;
  };
  UpperTriangular flip = UpperTriangular::identity();
  flip.above.x = turns(own.xy, 0, 1);
  flip.above.z = turns(own.yz, 1, 2);
  flip.above.y = turns(own.xz + flip.above.z * own.xy, 0, 2);
  if (flip == UpperTriangular::identity()) return;
  (UpperTriangular::edges_of(own) * flip).become_edges_of(own);
  unflips_[replica] = flip.inverse() * unflips_[replica];
  boxes_.upload(host_boxes_);
  device_.for_each({}, count_ / replicas(),
                   RecountImages{view().image.from(replica * per_replica_), flip.inverse()});
}

ParticleView Particles::view_of(const FieldArrays& arrays) const {
  ParticleView view{.boxes = boxes_.span(),
                    .per_replica = per_replica_,
                    .ghosts = held_ - count_,
                    .is_divided = ranks_ != nullptr};
  arrays.point(view, held_);
  view.entry = ranks_ != nullptr ? entries_.data() : view.tag.data();
  return view;
}

void Particles::swap_arrays() {
  for (const FieldLayout& field : field_layouts()) {
    if (!field.travels) continue;
    spare_.allocate(field, count());
    std::swap(current_[field], spare_[field]);
  }
  array_set_ ^= 1;
}

Permute Particles::copies(const FieldArrays& from, const FieldArrays& to) const {
  Permute op{.target = {{}, per_replica_}};
  for (const FieldLayout& field : field_layouts()) {
    if (!field.travels) continue;
    if (field.is_real) {
      add_planes(op.reals, from.words<double>(field.index), to.words<double>(field.index), field.components);
    } else {
      add_planes(op.integers, from.words<int32_t>(field.index), to.words<int32_t>(field.index),
                 field.components);
    }
  }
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
  const size_t captured = frame.count_;
  for (const FieldLayout& field : field_layouts()) {
    const Buffer<std::byte>& target = frame.fields_[field];
    const size_t word = field.word_bytes();
    for (int plane = 0; plane < field.components && target.size() > 0; ++plane) {
      const size_t first =
          static_cast<size_t>(plane) * count() + static_cast<size_t>(first_replica) * per_replica_;
      device_.download(target.data() + plane * captured * word, current_[field].data() + first * word,
                       captured * word);
    }
  }
  const auto boxes =
      std::span(host_boxes_).subspan(first_replica, per_replica_ > 0 ? captured / per_replica_ : 1);
  frame.boxes_.assign(boxes.begin(), boxes.end());
}

void Particles::persist(const ReplicaArchives& archives) {
  if (archives.restoring() && ranks_ != nullptr) make_room(system_.size(), 0);
  for (const FieldLayout& field : field_layouts()) {
    if (!field.travels) continue;
    const std::string name = "particles/" + std::string(field.name);
    if (field.is_real) {
      keep<double>(archives, name, current_[field].span(), field.components);
    } else {
      keep<int32_t>(archives, name, current_[field].span(), field.components);
    }
  }
  for (const auto& [replica, archive] : archives) {
    if (archive.restoring() && ranks_ == nullptr)
      check_saved_types(systems_[replica], archive.array<int32_t>("particles/tag", per_replica_),
                        archive.array<int32_t>("particles/type", per_replica_));
    archive.keep("boxes/0", host_boxes_[replica]);
    const std::string unflip = "unflips/0";
    if (!archive.is_kept(unflip + "x", unflips_[replica] != UpperTriangular::identity())) continue;
    for (int axis = 0; axis < 3; ++axis) archive.keep(unflip + "xyz"[axis], unflips_[replica].above[axis]);
  }
  if (!archives.restoring()) return;
  boxes_.upload(host_boxes_);
  if (ranks_ != nullptr) fetch_entries();
  queue_tag_search();
}

}  // namespace mote
