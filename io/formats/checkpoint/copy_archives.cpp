#include "io/formats/checkpoint/copy_archives.hpp"

#include <tuple>

#include "sim/run/copies.hpp"

namespace mote {
namespace {

const std::string values_prefix = "copies/values/";
const std::string lengths_prefix = "copies/lengths/";

void save_farthest_position(Archive& checkpoint, std::span<const Archive* const> copies) {
  const auto position = [](const Archive& copy) {
    return std::tuple(copy.get<int64_t>("run/stage"),
                      copy.get<double>("run/time") - copy.get<double>("run/first_time"),
                      copy.get<int64_t>("run/step") - copy.get<int64_t>("run/first_step"));
  };
  const Archive* farthest = nullptr;
  for (const Archive* copy : copies) {
    if (copy != nullptr && copy->has("run/stage") &&
        (farthest == nullptr || position(*copy) > position(*farthest)))
      farthest = copy;
  }
  if (farthest == nullptr) return;
  for (const char* name :
       {"run/stage", "run/step", "run/time", "run/between_steps", "run/first_step", "run/first_time"})
    checkpoint.put(name, farthest->entries().at(name));
}

}  // namespace

Archive LostCopy::saved() const {
  Archive archive;
  archive.put("lost/error", error);
  archive.put("lost/step", result.step);
  archive.put("lost/time", result.time);
  std::vector<int64_t> steps;
  std::vector<double> times;
  for (const TimePoint end : result.stage_ends) {
    steps.push_back(end.step);
    times.push_back(end.time);
  }
  archive.put("lost/end_steps", std::move(steps));
  archive.put("lost/end_times", std::move(times));
  return archive;
}

std::optional<LostCopy> LostCopy::in(const Archive& archive) {
  if (!archive.has("lost/error")) return std::nullopt;
  LostCopy lost{archive.get<std::string>("lost/error"),
                {archive.get<int64_t>("lost/step"), archive.get<double>("lost/time")}};
  const auto& steps = archive.get<std::vector<int64_t>>("lost/end_steps");
  const std::vector<double>& times = archive.array<double>("lost/end_times", steps.size());
  for (size_t stage = 0; stage < steps.size(); ++stage)
    lost.result.stage_ends.push_back({steps[stage], times[stage]});
  return lost;
}

void save_copies(Archive& checkpoint, std::span<const Archive* const> copies) {
  struct Stack {
    Archive::Entry values;
    std::vector<int64_t> lengths;  ///< -1 for a copy without this entry.
  };
  std::map<std::string, Stack> stacks;
  for (size_t copy = 0; copy < copies.size(); ++copy) {
    if (copies[copy] == nullptr) continue;
    auto hint = stacks.begin();
    for (const auto& entry : copies[copy]->entries()) {
      hint = stacks.try_emplace(hint, entry.first);
      Stack& stack = (hint++)->second;
      std::visit(
          [&]<class Values>(const Values& own) {
            if (stack.lengths.empty()) stack = {Values(), std::vector<int64_t>(copies.size(), -1)};
            auto& all = std::get<Values>(stack.values);
            all.insert(all.end(), own.begin(), own.end());
            stack.lengths[copy] = std::ssize(own);
          },
          entry.second);
    }
  }
  for (auto& [name, stack] : stacks) {
    checkpoint.put(values_prefix + name, std::move(stack.values));
    checkpoint.put(lengths_prefix + name, std::move(stack.lengths));
  }
  checkpoint.put("copies/count", std::ssize(copies));
  save_farthest_position(checkpoint, copies);
}

bool holds_copies(const Archive& checkpoint) { return checkpoint.has("copies/count"); }

std::vector<std::optional<Archive>> saved_copies(const Archive& checkpoint) {
  const auto count = checkpoint.get<size_t>("copies/count");
  if (count > max_copies) Archive::fail("copies/count");
  std::vector<Archive::Entries> entries(count);
  for (const auto& stack : checkpoint.entries()) {
    if (!stack.first.starts_with(values_prefix)) continue;
    const std::string name = stack.first.substr(values_prefix.size());
    const std::vector<int64_t>& lengths = checkpoint.array<int64_t>(lengths_prefix + name, count);
    std::visit(
        [&]<class Values>(const Values& all) {
          auto next = all.begin();
          for (size_t copy = 0; copy < count; ++copy) {
            if (lengths[copy] < 0) continue;
            if (lengths[copy] > all.end() - next) Archive::fail(stack.first);
            entries[copy].emplace_hint(entries[copy].end(), name, Values(next, next + lengths[copy]));
            next += lengths[copy];
          }
        },
        stack.second);
  }
  std::vector<std::optional<Archive>> copies(count);
  for (size_t copy = 0; copy < count; ++copy) {
    if (!entries[copy].empty()) copies[copy].emplace(std::move(entries[copy]));
  }
  return copies;
}

Archive first_sound_copy(const Archive& checkpoint) {
  for (std::optional<Archive>& copy : saved_copies(checkpoint)) {
    if (copy && !LostCopy::in(*copy)) return std::move(*copy);
  }
  throw InputError("every copy in the checkpoint has blown up");
}

void add_to_each_copy(Archive::Entries& entries, const std::string& name, const Archive::Entry& value) {
  if (!entries.contains("copies/count")) return void(entries.emplace(name, value));
  // A copy that has not begun, or is lost, has no step.
  const auto steps = entries.find(lengths_prefix + "run/step");
  const auto* has_step = steps != entries.end() ? std::get_if<std::vector<int64_t>>(&steps->second) : nullptr;
  if (has_step == nullptr) return;
  std::visit(
      [&]<class Values>(const Values& one) {
        Values all;
        std::vector<int64_t> lengths;
        for (const int64_t length : *has_step) {
          lengths.push_back(length < 0 ? -1 : std::ssize(one));
          if (length >= 0) all.insert(all.end(), one.begin(), one.end());
        }
        entries.emplace(values_prefix + name, std::move(all));
        entries.emplace(lengths_prefix + name, std::move(lengths));
      },
      value);
}

}  // namespace mote
