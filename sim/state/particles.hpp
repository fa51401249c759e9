// The particle arrays on the device.
#pragma once

#include <functional>
#include "kernels/comm/halo.hpp"
#include "kernels/math/upper_triangular.hpp"
#include "kernels/neighbors/binning.hpp"
#include "kernels/particles/reductions.hpp"
#include "kernels/particles/replica_swap.hpp"
#include "sim/comm/all_to_all.hpp"
#include "sim/comm/replica_archives.hpp"
#include "sim/model/system.hpp"
#include "sim/state/frame.hpp"

namespace mote {

/// Copies values from a device to the host.
template <class T>
std::vector<T> download_array(Device& device, const T* values, size_t count) {
  std::vector<T> copy(count);
  device.download(copy.data(), values, count * sizeof(T));
  return copy;
}

/// State that a term or an integrator keeps for each particle, at ParticleView::data_index_of().
struct MigratingData {
  Buffer<std::byte> bytes, spare;
  int32_t words;

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(bytes.data());
  }
};

class Particles {
 public:
  /// The replicas must be equally large. With `ranks` there is one, and it is this rank's id range.
  Particles(Device& device, std::span<const System> replicas, Communicator* ranks = nullptr);

  /// Puts each replica's particles in the order of their tags, with these positions, velocities and boxes.
  void load(const std::function<const State&(int32_t replica)>& state_of);

  Device& device() const { return device_; }
  /// The ranks are null unless the particles are divided.
  Communicator* ranks() const { return ranks_; }
  /// count() is this rank's own particles, and held() adds the ghosts that follow them.
  int32_t count() const { return count_; }
  int32_t held() const { return held_; }
  /// This counts the particles on all ranks together.
  int32_t per_replica() const { return per_replica_; }
  int32_t replicas() const { return static_cast<int32_t>(host_boxes_.size()); }
  /// The box is as of the last read_boxes(), which a stage that changes it calls whenever it stops.
  const Box& box(int32_t replica) const { return host_boxes_[replica]; }
  /// The same lattice with the edges that it began with, however far it has been sheared.
  Box unflipped_box(int32_t replica) const;
  std::span<Box> device_boxes() const { return boxes_.span(); }
  void read_boxes() { host_boxes_ = boxes_.download(); }
  /// Gives a box that leans by much more than half an edge the more upright edges of the same lattice.
  void flip_box(int32_t replica);

  /// How many tags a table needs.
  int32_t entries() const { return system_.molecule_templates().size(); }
  /// Only a system with bonded interactions or charges has this index.
  TagIndex index_of_tag() const;

  ParticleView view() const { return view_of(current_); }

  /// A sort reads the spare arrays and writes the current ones, so this comes first.
  void swap_arrays();
  /// Which of the two sets is current, since recorded launches hold their addresses.
  int array_set() const { return array_set_; }
  ParticleView spare_view() const { return view_of(spare_); }
  void queue_permutation(std::span<const int32_t> source) const;
  /// Permutes only some replicas, with no swap of the arrays.
  void queue_permutation(std::span<const int32_t> source, ChosenReplicas chosen) const;
  void swap_replicas(const std::vector<ReplicaSwap>& swaps);

  /// Combines op(i) over each replica, on all ranks together.
  template <class Op>
  void reduce(AbortFlag abort_flag, const Op& op, std::span<Totals> results) const {
    using Rule = typename Op::Rule;
    if (ranks_ != nullptr && device_.links() != nullptr) {
      // Each rank's totals are followed by this one's own.
      const std::span<Totals> own = totals_of_ranks_.make_room(ranks_->size() + 1).last(1);
      if (count_ > 0) device_.reduce(abort_flag, count_, op, own);
      if (count_ == 0) device_.upload(own.data(), empty_totals<Rule>().data(), sizeof(Totals));
      device_.links()->allgather(std::as_bytes(own), reinterpret_cast<std::byte*>(totals_of_ranks_.data()));
      return device_.for_each(abort_flag, 1,
                              CombineTotals<Rule>{totals_of_ranks_.first(ranks_->size()), results.data()});
    }
    if (count_ > 0) device_.reduce(abort_flag, count_ / replicas(), op, results);
    if (ranks_ == nullptr) return;
    std::vector<Totals> totals = {empty_totals<Rule>()};
    if (count_ > 0) device_.download(totals.data(), results.data(), sizeof(Totals));
    device_.upload(results.data(), system_.id_range.allreduce(totals, combined<Rule>).data(), sizeof(Totals));
  }

  /// The fields that travel, and the migrating data.
  FieldList field_list(FieldList first) const;
  /// The data starts at zero, and follows its particles from rank to rank for as long as it lives.
  std::shared_ptr<const MigratingData> add_migrating_data(size_t bytes_each) const;
  /// Leaves the field list where it is, to be read while make_room() gives other arrays.
  void set_aside();
  /// Discards the particles that are held, for others to be put in their place.
  void make_room(int32_t count, int32_t ghosts);
  bool finds_tags() const;
  void queue_tag_search() const;
  void copy_boxes(const Particles& other) { boxes_.upload(host_boxes_ = other.host_boxes_); }

  /// Copies as many replicas as the frame has room for, from this one on.
  void capture(Frame& frame, int32_t first_replica = 0) const;
  void persist(const ReplicaArchives& archives);

  /// Saves or restores an array that is in the particles' order.
  template <class Word, class T>
  void keep(const ReplicaArchives& archives, const std::string& name, std::span<T> values,
            size_t planes = 1) const {
    if (ranks_ == nullptr) return archives.keep_on<Word>(device_, name, values, planes);
    const size_t words = count_ * divide_up(sizeof(T), sizeof(Word));
    const auto on_device = [&](size_t plane) { return values.data() + plane * (values.size() / planes); };
    std::vector<Word> own(planes * words);
    for (size_t plane = 0; plane < planes && !archives.restoring(); ++plane)
      device_.download(own.data() + plane * words, on_device(plane), words * sizeof(Word));
    archives.only().collective_keep(name, own, ranks_, planes);
    for (size_t plane = 0; plane < planes && archives.restoring(); ++plane)
      device_.upload(on_device(plane), own.data() + plane * words, words * sizeof(Word));
  }
  /// Migrating data is stored by tag.
  void keep(const ReplicaArchives& archives, const std::string& name,
            const MigratingData& migrating_data) const;

 private:
  /// Sends each of this rank's own tags to the rank whose id range has it. Also returns those that arrive,
  /// counted from the start of the id range.
  std::pair<AllToAllPlan, std::vector<int32_t>> tags_for_output() const;
  void fetch_entries();
  Permute copies(const FieldArrays& from, const FieldArrays& to) const;
  ParticleView view_of(const FieldArrays& arrays) const;

  Device& device_;
  std::span<const System> systems_;
  const System& system_ = systems_.front();
  Communicator* ranks_;
  int32_t per_replica_, count_, held_;
  std::vector<Box> host_boxes_;
  Buffer<Box> boxes_;
  std::vector<UpperTriangular> unflips_;
  mutable Buffer<int32_t> index_of_tag_{device_};
  Buffer<int32_t> entries_{device_}, spare_entries_{device_};
  Buffer<ReplicaSwap> swaps_{device_};
  mutable Buffer<Totals> totals_of_ranks_{device_};
  FieldArrays current_{device_, Memory::device};
  FieldArrays spare_{device_, Memory::device};
  int array_set_ = 0;
  mutable std::vector<std::weak_ptr<MigratingData>> migrating_data_;
};

/// Working memory for each particle that a rank holds. Its contents do not outlast a list build.
template <class T>
class PerParticle {
 public:
  explicit PerParticle(const Particles& particles, size_t each = 1)
      : particles_(particles), each_(each), buffer_(particles.device(), each * particles.held()) {}

  std::span<T> span() const { return buffer_.make_room(each_ * particles_.held()); }
  T* data() const { return span().data(); }
  Buffer<T> take() const { return std::move(buffer_); }

 private:
  const Particles& particles_;
  size_t each_;
  mutable Buffer<T> buffer_;
};

}  // namespace mote
