// The processes of one run. The first leads: it alone reads the command line and writes output.
#pragma once

#include <functional>
#include <memory>
#include <span>
#include <string>
#include <vector>

#include "kernels/core/gpu_links.hpp"
#include "kernels/core/work_share.hpp"

namespace mote {

class Archive;
class Device;

/// What one rank has sent, and the time that it took.
struct Traffic {
  struct Flow {
    int64_t bytes = 0, messages = 0;
    double packing_seconds = 0;  ///< With unpacking, and copies to and from pinned memory.
  };
  Flow halos, rebuilds, sums, output;
  int64_t evaluations = 0;
  int64_t collectives = 0;
  double waiting_seconds = 0;
};

/// Unless a call says otherwise, every rank must make it, in the same order. Any call that waits throws on
/// the leader if a follower has failed.
class Communicator {
 public:
  struct Place {
    int32_t rank = 0, size = 1;
    int32_t rank_on_node = 0, ranks_on_node = 1;
    int32_t core_sharers = 1;            ///< The ranks that may run on the same cores as this one.
    bool takes_gpu_memory = false;       ///< The library says that it can,
    bool insists_on_gpu_memory = false;  ///< or the user does.
  };
  using Message = mote::Message;

  explicit Communicator(Place place) : place_(place) {}
  Communicator(const Communicator&) = delete;
  Communicator& operator=(const Communicator&) = delete;
  virtual ~Communicator() = default;

  const Place& place() const { return place_; }
  int32_t rank() const { return place_.rank; }
  int32_t size() const { return place_.size; }
  bool leads() const { return rank() == 0; }
  WorkShare share() const { return {rank(), size()}; }

  /// How a GPU's data reaches the other ranks.
  enum class Path { host, cuda_aware, nccl };
  Path path() const { return path_; }
  /// Links the ranks' GPUs if each has its own, and otherwise finds whether MPI can take their memory.
  void choose_path(Device& device);
  /// Of the ranks' GPUs, which may differ. Work that they share must be cut up alike on all.
  int32_t fewest_processors() const { return fewest_processors_; }
  /// One rank alone exchanges halos with itself across the periodic faces, which shows what they cost.
  bool is_own_neighbor() const { return size() == 1; }

  /// The memory is in use until complete() returns. It waits for what is outgoing too, since many transports
  /// move data only while the sender is in the library.
  virtual void post(std::span<const Message> outgoing, std::span<const Message> incoming) = 0;
  virtual void complete() = 0;
  /// Takes a number for each rank, and returns each one's for this one.
  virtual std::vector<int32_t> alltoall(std::span<const int32_t> numbers) = 0;
  /// Sums unsigned integers of 4 or 8 bytes, so the order cannot matter.
  virtual void allreduce_words(std::span<std::byte> words, size_t word_bytes) = 0;

  /// Returns equally many values from each rank, in the ranks' order.
  template <class T>
  std::vector<T> allgather(std::span<const T> own) {
    std::vector<T> all(own.size() * size());
    allgather_bytes(std::as_bytes(own), std::as_writable_bytes(std::span(all)));
    return all;
  }
  int64_t allreduce_max(int64_t value);
  /// The first key of each rank but the first, if all are to have equally many. `count_below` takes bounds
  /// and counts this rank's keys below each. The leader never goes without.
  std::vector<uint64_t> even_cuts(
      int64_t total, int key_bits,
      const std::function<std::vector<uint32_t>(std::span<const uint64_t>)>& count_below);
  /// The leader sends an archive that the others receive.
  void broadcast_archive(const Archive& archive);
  Archive receive_archive();

  /// These two pass a vector or a string from one rank to one other.
  template <class Values>
  void send_to(int32_t to, const Values& values) {
    const size_t size = values.size();
    pass(to, std::as_bytes(std::span(&size, 1)), {});
    pass(to, std::as_bytes(std::span(values)), {});
  }
  template <class Values>
  void receive_from(int32_t from, Values& values) {
    size_t size = 0;
    pass(from, {}, std::as_writable_bytes(std::span(&size, 1)));
    values.resize(size);
    pass(from, {}, std::as_writable_bytes(std::span(values)));
  }
  /// The leader does `work`, in which it may send_to() a follower a name and receive_from() it the answer.
  void serve_leader(const std::function<void()>& work, const std::function<void(const std::string&)>& answer);

  /// The leader calls this after an error that leaves the ranks out of step. Only finish() may follow.
  void abandon() { is_sound_ = false; }
  bool is_sound() const { return is_sound_; }
  /// A follower that has failed calls this. It tells the leader of any error, and waits to be ended.
  [[noreturn]] virtual void give_up(const std::exception* error) = 0;
  /// After abandon(), this ends every process with that status.
  virtual void finish(int status) = 0;

  Traffic traffic;

 private:
  /// Throws on the leader if a follower has failed, and ends a follower if the leader has. It never waits.
  virtual void heed_failures() = 0;
  void pass(int32_t other, std::span<const std::byte> given, std::span<std::byte> taken);
  virtual void allgather_bytes(std::span<const std::byte> own, std::span<std::byte> all) = 0;
  virtual void broadcast(std::span<std::byte> bytes) = 0;

  Place place_;
  Path path_ = Path::host;
  int32_t fewest_processors_ = 1;
  bool is_sound_ = true;
};

/// Returns the largest of the ranks' values. `ranks` is null if there is only one.
inline int64_t allreduce_max_on(Communicator* ranks, int64_t value) {
  return ranks != nullptr ? ranks->allreduce_max(value) : value;
}

/// What mpirun or srun has told this process. With MOTE_MPI=0 in the environment it is alone.
WorkShare launched_as();
/// Whether MOTE_SELF_HALOS asks one process to run as ranks do.
bool wants_self_halos();
/// Whether the launcher has also said how MPI can reach the others.
bool has_process_manager();
/// Connects a process to those launched with it. Throws InputError if they cannot reach each other.
std::unique_ptr<Communicator> join_ranks();
/// The library of this build, or "none".
std::string mpi_support();

}  // namespace mote
