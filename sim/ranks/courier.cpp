#include "sim/ranks/courier.hpp"

#include "kernels/ops/registry.hpp"

namespace mote {
namespace {

/// One for each other rank that has any records, which lie in the ranks' order.
std::vector<Ranks::Parcel> parcels_in(std::span<uint32_t> records, size_t words,
                                      std::span<const int32_t> counts, int32_t own_rank) {
  std::vector<Ranks::Parcel> parcels;
  for (int32_t rank = 0; rank < std::ssize(counts); ++rank) {
    const size_t length = rank != own_rank ? counts[rank] * words : 0;
    if (length > 0) parcels.push_back({rank, std::as_writable_bytes(records.first(length))});
    records = records.subspan(length);
  }
  return parcels;
}

}  // namespace

Courier::Courier(Device& device, Ranks& ranks)
    : device_(device),
      ranks_(ranks),
      is_staged_(device.info().is_gpu && !ranks.place().takes_gpu_memory),
      outgoing_(device),
      incoming_(device),
      staged_out_(device, 0, Memory::pinned_host),
      staged_in_(device, 0, Memory::pinned_host) {}

template <class Work>
void Courier::timed(Traffic::Flow& flow, const Work& work) {
  device_.wait();
  const auto started = std::chrono::steady_clock::now();
  work();
  device_.wait();
  flow.packing_seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - started).count();
}

void Courier::dispatch(const Route& route, const Cargo& cargo, const int32_t* particles,
                       Traffic::Flow& flow) {
  const int32_t rank = ranks_.rank();
  const size_t words = cargo.words;
  const int32_t staying = route.leaving[rank];
  const int32_t below = route.leaving_below(rank);
  const int32_t above = route.leaving_below(ranks_.size()) - below - staying;
  cargo_ = cargo;
  flow_ = &flow;
  arrivals_ = route.arrivals() - staying;

  std::span<uint32_t> outgoing = outgoing_.make_room(words * (below + above));
  std::span<uint32_t> incoming = incoming_.make_room(words * arrivals_);
  const auto pack = [&](int32_t first, int32_t count, uint32_t* records) {
    device_.for_each({}, count, PackRecords{cargo, particles + first, records});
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
  const std::vector<Ranks::Parcel> parcels = parcels_in(outgoing, words, route.leaving, rank);
  ranks_.post(parcels, parcels_in(incoming, words, route.arriving, rank));
  flow.bytes += static_cast<int64_t>(outgoing.size_bytes());
  flow.messages += std::ssize(parcels);
  // CPUs on one node do the copying themselves, so nothing can overlap it. They have only just met, and
  // finishing now spares them waiting for each other again.
  if (!device_.info().is_gpu && ranks_.place().ranks_on_node == ranks_.size()) ranks_.complete();
}

const uint32_t* Courier::collect() {
  ranks_.complete();
  if (is_staged_)
    timed(*flow_, [&] { incoming_.upload(staged_in_.first(static_cast<size_t>(arrivals_) * cargo_.words)); });
  return incoming_.data();
}

void Courier::deliver(int32_t first_particle) {
  const uint32_t* records = collect();
  timed(*flow_, [&] { device_.for_each({}, arrivals_, UnpackRecords{cargo_, records, first_particle}); });
}

// Few libraries can sum a GPU's memory without blocking, so this is always staged.
void Courier::add_up(std::span<std::byte> words, size_t word_bytes) {
  Traffic::Flow& flow = ranks_.traffic.sums;
  flow.bytes += std::ssize(words);
  ++flow.messages;
  if (!device_.info().is_gpu) return ranks_.add_up(words, word_bytes);
  const std::span<std::byte> staged =
      std::as_writable_bytes(staged_out_.make_room(words.size() / sizeof(uint32_t)));
  timed(flow, [&] { device_.download(staged.data(), words.data(), words.size()); });
  ranks_.add_up(staged, word_bytes);
  timed(flow, [&] { device_.upload(words.data(), staged.data(), words.size()); });
}

}  // namespace mote
