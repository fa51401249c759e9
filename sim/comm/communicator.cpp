#include "sim/comm/communicator.hpp"

#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstdlib>
#include <set>

#include "kernels/core/buffer.hpp"
#include "kernels/core/environment.hpp"
#include "sim/comm/archive.hpp"

namespace mote {
namespace {

/// A heading precedes each entry of an archive that is broadcast.
struct Heading {
  size_t name_length, kind, length;
};

Archive::Entry empty_entry(size_t kind) {
  const std::array<Archive::Entry, 4> kinds = {std::vector<double>(), std::vector<int64_t>(),
                                               std::vector<int32_t>(), std::string()};
  return kinds.at(kind);
}

template <class T>
std::span<std::byte> bytes_of(const T* values, size_t count = 1) {
  // The cast is safe, since a sender's values are only read.
  return std::as_writable_bytes(std::span(const_cast<T*>(values), count));
}

}  // namespace

int64_t Communicator::allreduce_max(int64_t value) {
  return std::ranges::max(allgather<int64_t>({&value, 1}));
}

void Communicator::choose_path(Device& device) {
  path_ = Path::host;
  if (!device.info().is_gpu) return;
  const LinkOffer own = device.offer_link(leads());
  const std::vector<LinkOffer> offers = allgather<LinkOffer>({&own, 1});
  fewest_processors_ = std::ranges::min(offers, {}, &LinkOffer::processors).processors;
  std::set<decltype(own.card)> cards;
  for (const LinkOffer& offer : offers) cards.insert(offer.card);
  if (cards.size() < offers.size() || !std::ranges::all_of(offers, &LinkOffer::can_link)) {
    // MPI fails between cards that are hidden from each other, as Slurm's --gpus-per-task=1 hides them.
    const bool sees_neighbors = place_.ranks_on_node == 1 || own.sees_other_gpus;
    if (place_.insists_on_gpu_memory || (place_.takes_gpu_memory && sees_neighbors)) path_ = Path::cuda_aware;
    return;
  }
  path_ = Path::nccl;
  device.link({rank(), size(), offers.front().meeting, [this] { heed_failures(); }});
  // The first use of a link waits for its other end and heeds no failure, so it comes while all are here.
  Buffer<int32_t> words(device, size_t{2} * size());
  words.zero();
  std::array<std::vector<Message>, 2> messages;
  for (int32_t k = 0; k < 2 * size(); ++k)
    messages.at(k / size()).push_back({k % size(), std::as_writable_bytes(words.span().subspan(k, 1))});
  device.links()->exchange(messages[0], messages[1]);
  device.links()->allreduce_min(words.data());
  device.links()->allgather(messages[0].front().bytes, messages[1].front().bytes.data());
  device.wait();
}

// Finds some bits of every cut at a time. They depend on the keys alone, so a resumed run has the same.
std::vector<uint64_t> Communicator::even_cuts(
    int64_t total, int key_bits,
    const std::function<std::vector<uint32_t>(std::span<const uint64_t>)>& count_below) {
  constexpr int digit_bits = 7;
  constexpr size_t digits = 1 << digit_bits;
  std::vector<uint64_t> cuts(size() - 1);
  std::vector<uint64_t> bounds(cuts.size() * digits);
  for (int shift = (key_bits - 1) / digit_bits * digit_bits; shift >= 0; shift -= digit_bits) {
    for (size_t k = 0; k < bounds.size(); ++k) bounds[k] = cuts[k / digits] + (uint64_t{k % digits} << shift);
    std::vector<uint32_t> counts = count_below(bounds);
    allreduce_words(std::as_writable_bytes(std::span(counts)), sizeof(uint32_t));
    for (size_t k = 0; k < bounds.size(); ++k) {
      const auto ranks_before = static_cast<int64_t>(k / digits) + 1;
      if (counts[k] <= divide_up<int64_t>(total * ranks_before, size())) cuts[k / digits] = bounds[k];
    }
  }
  return cuts;
}

void Communicator::pass(int32_t other, std::span<const std::byte> given, std::span<std::byte> taken) {
  post(std::array{Message{other, bytes_of(given.data(), given.size())}}, std::array{Message{other, taken}});
  complete();
}

void Communicator::serve_leader(const std::function<void()>& work,
                                const std::function<void(const std::string&)>& answer) {
  if (leads()) {
    work();
    for (int32_t follower = 1; follower < size(); ++follower) send_to(follower, std::string());
    return;
  }
  std::string wanted;
  for (receive_from(0, wanted); !wanted.empty(); receive_from(0, wanted)) answer(wanted);
}

void Communicator::broadcast_archive(const Archive& archive) {
  const size_t entries = archive.entries().size();
  broadcast(bytes_of(&entries));
  for (const auto& entry : archive.entries()) {
    std::visit(
        [&](const auto& values) {
          const Heading heading{entry.first.size(), entry.second.index(), values.size()};
          broadcast(bytes_of(&heading));
          broadcast(bytes_of(entry.first.data(), entry.first.size()));
          broadcast(bytes_of(values.data(), values.size()));
        },
        entry.second);
  }
}

Archive Communicator::receive_archive() {
  size_t count = 0;
  broadcast(bytes_of(&count));
  Archive::Entries entries;
  while (entries.size() < count) {
    Heading heading{};
    broadcast(bytes_of(&heading));
    std::string name(heading.name_length, ' ');
    broadcast(bytes_of(name.data(), name.size()));
    std::visit(
        [&](auto& values) {
          values.resize(heading.length);
          broadcast(bytes_of(values.data(), values.size()));
        },
        entries[name] = empty_entry(heading.kind));
  }
  return Archive(std::move(entries));
}

WorkShare launched_as() {
  const auto number = [](const char* name, int32_t otherwise) {
    const char* text = std::getenv(name);
    return text != nullptr ? static_cast<int32_t>(std::strtol(text, nullptr, 10)) : otherwise;
  };
  if (number("MOTE_MPI", 1) == 0) return {};
  // A command that is typed in the shell of `srun --pty` inherits the variables of a task, but is not one.
  if (number("SLURM_PTY_PORT", 0) != 0 && isatty(STDIN_FILENO) != 0 &&
      number("SLURM_TASK_PID", 0) != getpid())
    return {};
  for (const auto& [rank, size] : {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
                                   {"PMI_RANK", "PMI_SIZE"},
                                   {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    if (number(size, 0) > 0) return {number(rank, 0), number(size, 0)};
  }
  return {};
}

bool wants_self_halos() { return environment_switch("MOTE_SELF_HALOS").value_or(false); }

bool has_process_manager() {
  return std::ranges::any_of(std::array{"OMPI_COMM_WORLD_RANK", "PMIX_RANK", "PMI_RANK", "PMI_FD"},
                             [](const char* name) { return std::getenv(name) != nullptr; });
}

}  // namespace mote
