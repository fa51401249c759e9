#include "sim/ranks/ranks.hpp"

#include <algorithm>
#include <cstdlib>

#include "sim/archive.hpp"

namespace mote {
namespace {

/// For an entry of an archive.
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
  // The leader's are only read.
  return std::as_writable_bytes(std::span(const_cast<T*>(values), count));
}

}  // namespace

int64_t Ranks::largest(int64_t value) { return std::ranges::max(from_all<int64_t>({&value, 1})); }

void Ranks::gather(std::span<std::byte> own, std::span<std::byte> all) {
  const size_t length = own.size();
  std::vector<Parcel> parcels;
  for (const size_t part : from_all<size_t>({&length, 1})) {
    if (!leads()) break;
    parcels.push_back({static_cast<int32_t>(parcels.size()), all.first(part)});
    all = all.subspan(part);
  }
  if (leads()) {
    std::ranges::copy(own, parcels.front().bytes.begin());
    post({}, std::span(parcels).subspan(1));
  } else {
    post(std::array{Parcel{0, own}}, {});
  }
  complete();
}

void Ranks::send(const Archive& archive) {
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

Archive Ranks::receive() {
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
  for (const auto& [rank, size] : {std::pair("OMPI_COMM_WORLD_RANK", "OMPI_COMM_WORLD_SIZE"),
                                   {"PMI_RANK", "PMI_SIZE"},
                                   {"SLURM_PROCID", "SLURM_STEP_NUM_TASKS"}}) {
    if (number(size, 0) > 0) return {number(rank, 0), number(size, 0)};
  }
  return {};
}

}  // namespace mote
