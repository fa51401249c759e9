// The only file that includes MPI. No call blocks: each rank polls, and listens meanwhile for a notice that
// the run has failed, so that none can be left waiting for ever.
#include <fmt/format.h>
#include <mpi.h>
#include <sched.h>
#if __has_include(<mpi-ext.h>)
#include <mpi-ext.h>
#endif

#include <algorithm>
#include <chrono>
#include <cstring>
#include <optional>
#include <thread>

#include "kernels/core/environment.hpp"
#include "kernels/core/errors.hpp"
#include "sim/comm/communicator.hpp"

// The analyser cannot follow a request into a vector.
// NOLINTBEGIN(clang-analyzer-optin.mpi.MPI-Checker)
namespace mote {
namespace {

using namespace std::chrono_literals;

constexpr int message_tag = 1;
constexpr int notice_tag = 2;

/// MPI counts in int, so a long message goes in pieces.
template <class Visit>
void for_each_piece(std::span<std::byte> bytes, const Visit& visit) {
  constexpr size_t longest = size_t{1} << 28;
  for (size_t first = 0; first < bytes.size(); first += longest)
    visit(bytes.subspan(first, std::min(longest, bytes.size() - first)));
}

bool library_takes_gpu_memory() {
  // Only Cray's library reads this variable, though a site may set it for every job.
  if (mpi_support().find("CRAY") != std::string::npos)
    return environment_switch("MPICH_GPU_SUPPORT_ENABLED").value_or(false);
#if defined(OMPI_HAVE_MPI_EXT_CUDA) || defined(MPIX_GPU_SUPPORT_CUDA)
  return MPIX_Query_cuda_support() == 1;
#else
  return false;
#endif
}

Communicator::Place find_place() {
  const std::optional<bool> wish = environment_switch("MOTE_GPU_AWARE_MPI");
  Communicator::Place place{.takes_gpu_memory = !wish && library_takes_gpu_memory(),
                            .insists_on_gpu_memory = wish.value_or(false)};
  MPI_Comm_rank(MPI_COMM_WORLD, &place.rank);
  MPI_Comm_size(MPI_COMM_WORLD, &place.size);
  MPI_Comm node = MPI_COMM_NULL;
  MPI_Comm_split_type(MPI_COMM_WORLD, MPI_COMM_TYPE_SHARED, place.rank, MPI_INFO_NULL, &node);
  MPI_Comm_rank(node, &place.rank_on_node);
  MPI_Comm_size(node, &place.ranks_on_node);
  cpu_set_t own{};
  sched_getaffinity(0, sizeof(own), &own);
  std::vector<cpu_set_t> all(place.ranks_on_node);
  MPI_Allgather(&own, sizeof(own), MPI_BYTE, all.data(), sizeof(own), MPI_BYTE, node);
  place.core_sharers = static_cast<int32_t>(
      std::ranges::count_if(all, [&](const cpu_set_t& other) { return CPU_EQUAL(&own, &other) != 0; }));
  MPI_Comm_free(&node);
  return place;
}

/// A notice tells the leader why a follower has failed, or tells a follower the status to end with.
struct Notice {
  int status = 0;
  bool blames_input = false;
  std::array<char, 200> key{};
  std::array<char, 1000> text{};

  static Notice of(const std::exception& error, int32_t rank) {
    Notice notice{.blames_input = dynamic_cast<const InputError*>(&error) != nullptr};
    if (const auto* keyed = dynamic_cast<const KeyError*>(&error))
      keyed->key().copy(notice.key.data(), notice.key.size() - 1);
    fmt::format_to_n(
        notice.text.data(), notice.text.size() - 1, "{}{}",
        notice.blames_input ? "" : fmt::format("on rank {}: ", rank),
        dynamic_cast<const std::bad_alloc*>(&error) != nullptr ? "out of host memory" : error.what());
    return notice;
  }

  [[noreturn]] void rethrow() const {
    if (key.front() != 0) throw KeyError(key.data(), text.data());
    if (blames_input) throw InputError(text.data());
    throw RunError(text.data());
  }
};

class MpiCommunicator final : public Communicator {
 public:
  MpiCommunicator() : Communicator(find_place()) {
    MPI_Irecv(&notice_, sizeof(notice_), MPI_BYTE, MPI_ANY_SOURCE, notice_tag, MPI_COMM_WORLD, &listening_);
  }

  void post(std::span<const Message> outgoing, std::span<const Message> incoming) override {
    check_sound();
    for (const Message& message : incoming) {
      for_each_piece(message.bytes, [&](std::span<std::byte> piece) {
        MPI_Irecv(piece.data(), static_cast<int>(piece.size()), MPI_BYTE, message.rank, message_tag,
                  MPI_COMM_WORLD, &receives_.emplace_back());
      });
    }
    for (const Message& message : outgoing) {
      for_each_piece(message.bytes, [&](std::span<std::byte> piece) {
        MPI_Isend(piece.data(), static_cast<int>(piece.size()), MPI_BYTE, message.rank, message_tag,
                  MPI_COMM_WORLD, &requests_.emplace_back());
      });
    }
  }

  void complete() override {
    wait_for(receives_);
    wait_for(requests_);
  }

  std::vector<int32_t> alltoall(std::span<const int32_t> numbers) override {
    std::vector<int32_t> received(size());
    collect(std::as_bytes(numbers), std::as_writable_bytes(std::span(received)), [&](MPI_Request* request) {
      MPI_Ialltoall(given_.data(), 1, MPI_INT32_T, taken_.data(), 1, MPI_INT32_T, MPI_COMM_WORLD, request);
    });
    return received;
  }

  void allreduce_words(std::span<std::byte> words, size_t word_bytes) override {
    for_each_piece(words, [&](std::span<std::byte> piece) {
      collect(piece, piece, [&](MPI_Request* request) {
        MPI_Iallreduce(given_.data(), taken_.data(), static_cast<int>(piece.size() / word_bytes),
                       word_bytes == sizeof(uint32_t) ? MPI_UINT32_T : MPI_UINT64_T, MPI_SUM, MPI_COMM_WORLD,
                       request);
      });
    });
  }

  [[noreturn]] void give_up(const std::exception* error) override {
    cancel_receives();
    Notice own = error != nullptr ? Notice::of(*error, rank()) : Notice{};
    MPI_Request sending = MPI_REQUEST_NULL;
    if (error != nullptr) MPI_Isend(&own, sizeof(own), MPI_BYTE, 0, notice_tag, MPI_COMM_WORLD, &sending);
    for (const Clock::time_point started = Clock::now(); !are_done({&listening_, 1});) {
      // The leader cannot listen while it is inside NCCL or the driver, waiting for this very rank.
      if (error != nullptr && path() == Path::nccl && Clock::now() - started > 60s) {
        static_cast<void>(std::fprintf(stderr, "error: %s\n", own.text.data()));
        MPI_Abort(MPI_COMM_WORLD, 1);
      }
      std::this_thread::sleep_for(1ms);
    }
    std::_Exit(notice_.status);
  }

  void finish(int status) override {
    if (is_sound()) {
      if (listening_ != MPI_REQUEST_NULL) MPI_Cancel(&listening_);
      MPI_Wait(&listening_, MPI_STATUS_IGNORE);
      MPI_Finalize();
      return;
    }
    // MPI cannot be finalised with collective calls outstanding.
    static_cast<void>(std::fflush(nullptr));
    const Notice end{status};
    for (int follower = 1; follower < size(); ++follower)
      MPI_Send(&end, sizeof(end.status), MPI_BYTE, follower, notice_tag, MPI_COMM_WORLD);
    std::_Exit(status);
  }

 private:
  using Clock = std::chrono::steady_clock;

  static bool are_done(std::span<MPI_Request> requests) {
    int done = 0;
    MPI_Testall(static_cast<int>(requests.size()), requests.data(), &done, MPI_STATUSES_IGNORE);
    return done != 0;
  }

  /// Ranks may outnumber the cores, and a long wait is for the leader's files, whose threads need them.
  static void rest(Clock::time_point started) {
    if (Clock::now() - started < 200ms) return std::this_thread::yield();
    std::this_thread::sleep_for(200us);
  }

  void wait_for(std::vector<MPI_Request>& requests) {
    const Clock::time_point started = Clock::now();
    std::optional<Clock::time_point> heard;
    while (!are_done(requests)) {
      if (!heard && are_done({&listening_, 1})) heard = Clock::now();
      // If every rank meets the same error, the leader's own account of it is the better one.
      if (heard && (!leads() || Clock::now() - *heard > 1s)) heed_failures();
      rest(started);
    }
    requests.clear();
    traffic.waiting_seconds += std::chrono::duration<double>(Clock::now() - started).count();
  }

  void heed_failures() override {
    if (!are_done({&listening_, 1})) return;
    if (!leads()) std::_Exit(notice_.status);
    cancel_receives();
    abandon();
    notice_.rethrow();
  }

  void check_sound() const {
    if (!is_sound()) throw RunError("the ranks are out of step after an earlier error");
  }

  void cancel_receives() {
    for (MPI_Request& request : receives_) {
      if (request != MPI_REQUEST_NULL) MPI_Cancel(&request);
    }
  }

  /// A collective call cannot be cancelled, so it works in memory that outlives an exception.
  template <class Start>
  void collect(std::span<const std::byte> given, std::span<std::byte> taken, const Start& start) {
    check_sound();
    given_.assign(given.begin(), given.end());
    taken_.resize(taken.size());
    start(&requests_.emplace_back());
    complete();
    std::ranges::copy(taken_, taken.begin());
    ++traffic.collectives;
  }

  void allgather_bytes(std::span<const std::byte> own, std::span<std::byte> all) override {
    const auto length = static_cast<int>(own.size());
    collect(own, all, [&](MPI_Request* request) {
      MPI_Iallgather(given_.data(), length, MPI_BYTE, taken_.data(), length, MPI_BYTE, MPI_COMM_WORLD,
                     request);
    });
  }

  void broadcast(std::span<std::byte> bytes) override {
    for_each_piece(bytes, [&](std::span<std::byte> piece) {
      collect(piece.first(leads() ? piece.size() : 0), piece.first(leads() ? 0 : piece.size()),
              [&](MPI_Request* request) {
                MPI_Ibcast((leads() ? given_ : taken_).data(), static_cast<int>(piece.size()), MPI_BYTE, 0,
                           MPI_COMM_WORLD, request);
              });
    });
  }

  std::vector<MPI_Request> receives_, requests_;
  std::vector<std::byte> given_, taken_;
  Notice notice_;
  MPI_Request listening_ = MPI_REQUEST_NULL;
};

}  // namespace

std::unique_ptr<Communicator> join_ranks() {
  const auto refusal = [] {
    return InputError(fmt::format(
        "{} processes were launched, but they cannot reach each other through {}. Use that library's mpirun, "
        "or srun with --mpi=pmix or --mpi=pmi2. For processes that each have their own run, set MOTE_MPI=0",
        launched_as().ranks, mpi_support()));
  };
#ifdef OPEN_MPI
  // Open MPI would end the process before Mote could explain.
  if (!has_process_manager()) throw refusal();
#endif
  int threading = 0;
  MPI_Init_thread(nullptr, nullptr, MPI_THREAD_FUNNELED, &threading);
  auto ranks = std::make_unique<MpiCommunicator>();
  if (ranks->size() == launched_as().ranks) return ranks;
  ranks->finish(0);
  throw refusal();
}

std::string mpi_support() {
  std::array<char, MPI_MAX_LIBRARY_VERSION_STRING> text{};
  int length = 0;
  MPI_Get_library_version(text.data(), &length);
  std::string name(text.data(), std::strcspn(text.data(), ",\n"));
  std::erase(name, '\t');
  return name;
}

}  // namespace mote
// NOLINTEND(clang-analyzer-optin.mpi.MPI-Checker)
