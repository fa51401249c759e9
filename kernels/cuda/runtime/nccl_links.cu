// NCCL is loaded only if it is there, and Mote builds without it. So the little that Mote uses of version 2
// is declared here.
#include <cstring>

#include "kernels/core/environment.hpp"
#include "kernels/core/shared_library.hpp"
#include "kernels/cuda/runtime/launch.cuh"

namespace mote::gpu {
namespace {

struct Nccl {
  using Group = void*;
  struct Meeting {
    std::array<char, 128> bytes;
  };
  enum Type : int { byte = 1, int32 = 2, uint32 = 3, uint64 = 5 };
  enum Operation : int { sum = 0, least = 3 };

  template <class Function>
  struct Call {
    const Nccl& nccl;
    const char* name;
    Function* function = nccl.library.find<Function>(name);

    template <class... Arguments>
    void operator()(Arguments... arguments) const {
      if (const int status = function(arguments...); status != 0)
        throw RunError(std::string(name) + " failed: " + nccl.describe(status) +
                       ". With MOTE_NCCL=0 the ranks use MPI alone");
    }
  };

  SharedLibrary library{"libnccl.so.2", "NCCL"};
  const char* (*describe)(int) = library.find<const char*(int)>("ncclGetErrorString");
  Call<int(Meeting*)> make_meeting{*this, "ncclGetUniqueId"};
  Call<int(Group*, int, Meeting, int)> join{*this, "ncclCommInitRank"};
  Call<int(Group)> abort{*this, "ncclCommAbort"};
  Call<int()> begin_messages{*this, "ncclGroupStart"}, end_messages{*this, "ncclGroupEnd"};
  Call<int(void*, size_t, Type, int, Group, cudaStream_t)> send{*this, "ncclSend"},
      receive{*this, "ncclRecv"};
  Call<int(const void*, void*, size_t, Type, Operation, Group, cudaStream_t)> allreduce{*this,
                                                                                        "ncclAllReduce"};
  Call<int(const void*, void*, size_t, Type, Group, cudaStream_t)> allgather{*this, "ncclAllGather"};
};

const Nccl& nccl() {
  static const Nccl library;
  return library;
}

class NcclLinks final : public GpuLinks {
 public:
  NcclLinks(const Queue& queue, const LinkRequest& request) : queue_(queue) {
    nccl().join(&group_, request.ranks, Nccl::Meeting{request.meeting}, request.rank);
  }
  NcclLinks(const NcclLinks&) = delete;
  NcclLinks& operator=(const NcclLinks&) = delete;
  /// Any other way to end would wait for the other ranks, which may have failed.
  ~NcclLinks() override { nccl().abort.function(group_); }

  void exchange(std::span<const Message> outgoing, std::span<const Message> incoming) override {
    nccl().begin_messages();
    for (const auto& [rank, bytes] : outgoing)
      nccl().send(bytes.data(), bytes.size(), Nccl::byte, rank, group_, queue_.stream);
    for (const auto& [rank, bytes] : incoming)
      nccl().receive(bytes.data(), bytes.size(), Nccl::byte, rank, group_, queue_.stream);
    nccl().end_messages();
  }

  void allreduce_words(std::span<std::byte> words, size_t word_bytes) override {
    nccl().allreduce(words.data(), words.data(), words.size() / word_bytes,
                     word_bytes == sizeof(uint32_t) ? Nccl::uint32 : Nccl::uint64, Nccl::sum, group_,
                     queue_.stream);
  }

  void allreduce_min(int32_t* value) override {
    nccl().allreduce(value, value, size_t{1}, Nccl::int32, Nccl::least, group_, queue_.stream);
  }

  void allgather(std::span<const std::byte> own, std::byte* all) override {
    nccl().allgather(own.data(), all, own.size(), Nccl::byte, group_, queue_.stream);
  }

 private:
  const Queue& queue_;
  Nccl::Group group_ = nullptr;
};

}  // namespace

LinkOffer offer_link(bool leads) {
  int count = 0;
  check(cudaGetDeviceCount(&count), "describing itself");
  const cudaDeviceProp card = properties();
  LinkOffer offer{.sees_other_gpus = count > 1, .processors = card.multiProcessorCount};
  std::memcpy(offer.card.data(), card.uuid.bytes, offer.card.size());
  const std::optional<bool> wish = environment_switch("MOTE_NCCL");
  if (wish == false) return offer;
  try {
    Nccl::Meeting meeting{};
    if (const Nccl& library = nccl(); leads) library.make_meeting(&meeting);
    offer.meeting = meeting.bytes;
    offer.can_link = true;
  } catch (const RunError&) {
    if (wish) throw;
  }
  return offer;
}

std::unique_ptr<GpuLinks> link(const Queue& queue, const LinkRequest& request) {
  return std::make_unique<NcclLinks>(queue, request);
}

}  // namespace mote::gpu
