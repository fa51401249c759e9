// The particle arrays on the device.
#pragma once

#include "kernels/core/triangle.hpp"
#include "kernels/ops/binning.hpp"
#include "kernels/ops/exchange.hpp"
#include "kernels/ops/halo.hpp"
#include "sim/frame.hpp"
#include "sim/ranks/deal.hpp"
#include "sim/replica_archives.hpp"
#include "sim/system.hpp"

namespace mote {

/// State that a term or an integrator keeps for each particle, at ParticleView::luggage_of().
struct Luggage {
  Buffer<std::byte> bytes, spare;
  int32_t words;

  template <class T>
  T* as() const {
    return reinterpret_cast<T*>(bytes.data());
  }
};

class Particles {
 public:
  /// The replicas must be equally large. With `ranks` there is one, and it is this rank's slice.
  Particles(Device& device, std::span<const System> replicas, Ranks* ranks = nullptr);

  Device& device() const { return device_; }
  /// Null unless they are divided.
  Ranks* ranks() const { return ranks_; }
  /// This rank's own. Its ghosts follow them.
  int32_t count() const { return count_; }
  int32_t held() const { return held_; }
  /// On all ranks together.
  int32_t per_replica() const { return per_replica_; }
  int32_t replicas() const { return static_cast<int32_t>(host_boxes_.size()); }
  /// As of the last read_boxes(), which a stage that changes them calls whenever it stops.
  const Box& box(int32_t replica) const { return host_boxes_[replica]; }
  /// The same lattice with the edges that it began with, however far it has been sheared.
  Box unflipped_box(int32_t replica) const;
  std::span<Box> device_boxes() const { return boxes_.span(); }
  void read_boxes() { host_boxes_ = boxes_.download(); }
  /// Gives a box that leans by much more than half an edge the more upright edges of the same lattice.
  void flip_box(int32_t replica);

  /// How many tags a table needs.
  int32_t entries() const { return system_.catalogue().size(); }
  /// Only a system with links or charges has it.
  TagIndex index_of_tag() const;

  ParticleView view() const { return view_of(current_); }

  /// A sort reads the spare arrays and writes the current ones, so this comes first.
  void swap_arrays();
  /// Which of the two sets is current, since recorded launches hold their addresses.
  int array_set() const { return array_set_; }
  ParticleView spare_view() const { return view_of(spare_); }
  void queue_permutation(std::span<const int32_t> source) const;
  /// The same for some replicas, with no swap of the arrays.
  void queue_permutation(std::span<const int32_t> source, ChosenReplicas chosen) const;
  void swap_replicas(const std::vector<ReplicaSwap>& swaps);

  /// Combines op(i) over each replica, on all ranks together.
  void reduce(Gate gate, const ReduceOp& op, std::span<Totals> results) const;

  /// The fields that travel, and the luggage.
  Cargo cargo(Cargo first) const;
  /// It starts at zero, and follows its particles from rank to rank for as long as it lives.
  std::shared_ptr<const Luggage> take_along(size_t bytes_each) const;
  /// Leaves the cargo where it is, to be read while make_room() gives other arrays.
  void set_aside();
  /// Discards the particles that are held, for others to be put in their place.
  void make_room(int32_t count, int32_t ghosts);
  void queue_tag_search() const;
  void copy_boxes(const Particles& other) { boxes_.upload(host_boxes_ = other.host_boxes_); }

  /// As many replicas as the frame has room for, from this one on.
  void capture(Frame& frame, int32_t first_replica = 0) const;
  void persist(const ReplicaArchives& archives);

  /// An array in the particles' order.
  template <class Word, class T>
  void keep(const ReplicaArchives& archives, const std::string& name, std::span<T> values,
            size_t planes = 1) const {
    if (ranks_ == nullptr) return archives.keep_on<Word>(device_, name, values, planes);
    const size_t words = count_ * divide_up(sizeof(T), sizeof(Word));
    const auto on_device = [&](size_t plane) { return values.data() + plane * (values.size() / planes); };
    std::vector<Word> own(planes * words);
    for (size_t plane = 0; plane < planes && !archives.restoring(); ++plane)
      device_.download(own.data() + plane * words, on_device(plane), words * sizeof(Word));
    archives.only().keep_divided(name, own, ranks_, planes);
    for (size_t plane = 0; plane < planes && archives.restoring(); ++plane)
      device_.upload(on_device(plane), own.data() + plane * words, words * sizeof(Word));
  }
  /// It is stored by tag.
  void keep(const ReplicaArchives& archives, const std::string& name, const Luggage& luggage) const;

 private:
  /// Sends each of this rank's own tags to the rank whose slice has it. Also returns those that arrive,
  /// counted from the start of the slice.
  std::pair<Deal, std::vector<int32_t>> tags_at_home() const;
  void fetch_entries();
  Permute copies(const FieldArrays& from, const FieldArrays& to) const;
  ParticleView view_of(const FieldArrays& arrays) const;

  Device& device_;
  std::span<const System> systems_;
  const System& system_ = systems_.front();
  Ranks* ranks_;
  int32_t per_replica_, count_, held_;
  std::vector<Box> host_boxes_;
  Buffer<Box> boxes_;
  std::vector<Triangle> unflips_;
  mutable Buffer<int32_t> index_of_tag_;
  Buffer<int32_t> entries_, spare_entries_;
  Buffer<ReplicaSwap> swaps_;
  FieldArrays current_;
  FieldArrays spare_;
  int array_set_ = 0;
  mutable std::vector<std::weak_ptr<Luggage>> luggage_;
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
