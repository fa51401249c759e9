#include "io/formats/checkpoint/packed_entries.hpp"

#include <array>

namespace mote {
namespace {

constexpr const char* packed_names = "packed/names";
constexpr const char* packed_types = "packed/types";
constexpr const char* packed_lengths = "packed/lengths";
/// In the order of Archive::Entry's types.
constexpr std::array packed_values = {"packed/float64", "packed/int64", "packed/int32", "packed/text"};
static_assert(packed_values.size() == std::variant_size_v<Archive::Entry>);

}  // namespace

bool describes_a_stage(const std::string& name) { return name.find("/stages/") != std::string::npos; }

bool is_packed(const std::string& name) { return name.starts_with("packed/"); }

Archive::Entries packed_stage_entries(const Archive::Entries& entries) {
  Archive::Entries packed;
  std::string names;
  std::vector<int32_t> types;
  std::vector<int64_t> lengths;
  for (const auto& entry : entries) {
    if (!describes_a_stage(entry.first)) continue;
    (names += entry.first) += '\n';
    types.push_back(static_cast<int32_t>(entry.second.index()));
    std::visit(
        [&]<class Values>(const Values& own) {
          auto& all =
              std::get<Values>(packed.try_emplace(packed_values.at(types.back()), Values()).first->second);
          all.insert(all.end(), own.begin(), own.end());
          lengths.push_back(std::ssize(own));
        },
        entry.second);
  }
  packed[packed_names] = std::move(names);
  packed[packed_types] = std::move(types);
  packed[packed_lengths] = std::move(lengths);
  return packed;
}

void unpack_entries(Archive::Entries& entries) {
  Archive::Entries taken;
  for (auto next = entries.lower_bound("packed/"); next != entries.end() && is_packed(next->first);)
    taken.insert(entries.extract(next++));
  if (taken.empty()) return;
  const Archive packed(std::move(taken));
  const std::vector<std::string> names = packed.lines(packed_names);
  const std::vector<int32_t>& types = packed.array<int32_t>(packed_types, names.size());
  const std::vector<int64_t>& lengths = packed.array<int64_t>(packed_lengths, names.size());
  std::array<int64_t, packed_values.size()> used{};
  for (size_t index = 0; index < names.size(); ++index) {
    const auto type = static_cast<size_t>(types[index]);
    if (type >= used.size() || !packed.has(packed_values.at(type))) Archive::fail(packed_types);
    std::visit(
        [&]<class Values>(const Values& all) {
          if (lengths[index] < 0 || lengths[index] > std::ssize(all) - used.at(type))
            Archive::fail(packed_lengths);
          const auto first = all.begin() + used.at(type);
          entries[names[index]] = Values(first, first + lengths[index]);
        },
        packed.entries().at(packed_values.at(type)));
    used.at(type) += lengths[index];
  }
}

}  // namespace mote
