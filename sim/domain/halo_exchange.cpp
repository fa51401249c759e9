#include "sim/domain/halo_exchange.hpp"

#include <chrono>

namespace mote {
namespace {

/// Makes a message for each rank that has any records, but for `own_rank`. The records lie in the ranks'
/// order.
std::vector<Communicator::Message> messages_in(std::span<uint32_t> records, size_t words,
                                               std::span<const int32_t> counts, int32_t own_rank) {
  std::vector<Communicator::Message> messages;
  for (int32_t rank = 0; rank < std::ssize(counts); ++rank) {
    const size_t length = rank != own_rank ? counts[rank] * words : 0;
    if (length > 0) messages.push_back({rank, std::as_writable_bytes(records.first(length))});
    records = records.subspan(length);
  }
  return messages;
}

}  // namespace

HaloExchange::HaloExchange(Device& device, Communicator& ranks)
    : device_(device),
      ranks_(ranks),
      is_staged_(device.info().is_gpu && ranks.path() == Communicator::Path::host) {}

template <class Work>
void HaloExchange::timed(Traffic::Flow& flow, const Work& work) {
  if (device_.links() != nullptr) return work();
  device_.wait();
  const auto started = std::chrono::steady_clock::now();
  work();
  device_.wait();
  flow.packing_seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
}

void HaloExchange::dispatch(const TransferCounts& transfer, const FieldList& field_list,
                            const int32_t* particles, Traffic::Flow& flow) {
  const int32_t rank = transfer.keeps_own ? ranks_.rank() : -1;
  const size_t words = field_list.words;
  const int32_t staying = transfer.keeps_own ? transfer.leaving[rank] : 0;
  const int32_t below = transfer.leaving_below(ranks_.rank());
  const int32_t above = transfer.leaving_below(ranks_.size()) - below - staying;
  field_list_ = field_list;
  flow_ = &flow;
  arrivals_ = transfer.arrivals() - staying;

  std::span<uint32_t> outgoing = outgoing_.make_room(words * (below + above));
  std::span<uint32_t> incoming = incoming_.make_room(words * arrivals_);
  const auto pack = [&](int32_t first, int32_t count, uint32_t* records) {
    device_.for_each({}, count, PackRecords{field_list, particles + first, records});
  };
  timed(flow, [&] {
    if (staying == 0) {
      pack(0, below + above, outgoing.data());
    } else {
      pack(0, below, outgoing.data());
      pack(below + staying, above, outgoing.data() + words * below);
    }
    if (!is_staged_) return;
    outgoing = staged_out_.make_room(outgoing.size());
    incoming = staged_in_.make_room(incoming.size());
    device_.download(outgoing.data(), outgoing_.data(), outgoing.size_bytes());
  });
  const std::vector<Communicator::Message> messages = messages_in(outgoing, words, transfer.leaving, rank);
  const std::vector<Communicator::Message> expected = messages_in(incoming, words, transfer.arriving, rank);
  device_.links() != nullptr ? device_.links()->exchange(messages, expected)
                             : ranks_.post(messages, expected);
  flow.bytes += static_cast<int64_t>(outgoing.size_bytes());
  flow.messages += std::ssize(messages);
  // CPUs on one node do the copying themselves, so nothing can overlap it. The ranks have just synchronised,
  // so finishing now spares them a second wait.
  if (!device_.info().is_gpu && ranks_.place().ranks_on_node == ranks_.size()) ranks_.complete();
}

const uint32_t* HaloExchange::collect() {
  ranks_.complete();
  if (is_staged_)
    timed(*flow_,
          [&] { incoming_.upload(staged_in_.first(static_cast<size_t>(arrivals_) * field_list_.words)); });
  return incoming_.data();
}

void HaloExchange::deliver(int32_t first_particle) {
  const uint32_t* records = collect();
  timed(*flow_, [&] {
    device_.for_each({}, arrivals_, UnpackRecords{field_list_, records, first_particle});
  });
}

// Few libraries can sum a GPU's memory without blocking, so without links this is staged.
void HaloExchange::allreduce_words(std::span<std::byte> words, size_t word_bytes) {
  Traffic::Flow& flow = ranks_.traffic.sums;
  flow.bytes += std::ssize(words);
  ++flow.messages;
  if (!device_.info().is_gpu) return ranks_.allreduce_words(words, word_bytes);
  if (device_.links() != nullptr) return device_.links()->allreduce_words(words, word_bytes);
  const std::span<std::byte> staged =
      std::as_writable_bytes(staged_out_.make_room(words.size() / sizeof(uint32_t)));
  timed(flow, [&] { device_.download(staged.data(), words.data(), words.size()); });
  ranks_.allreduce_words(staged, word_bytes);
  timed(flow, [&] { device_.upload(words.data(), staged.data(), words.size()); });
}

}  // namespace mote
