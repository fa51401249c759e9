#include "sim/observables/observer.hpp"

#include <fmt/format.h>

namespace mote {
namespace {

void persist_estimates(Archive& archive, const std::string& prefix, Named<Estimate>& estimates) {
  std::vector<std::string> names;
  std::vector<double> flat;
  for (const auto& [name, estimate] : estimates) {
    names.push_back(name);
    flat.insert(flat.end(), {estimate.mean, estimate.error, static_cast<double>(estimate.samples)});
  }
  archive.keep(prefix + "names", names);
  archive.keep(prefix + "values", flat);
  if (flat.size() != 3 * names.size()) Archive::fail(prefix + "values");
  estimates.clear();
  for (size_t i = 0; i < names.size(); ++i)
    estimates.emplace_back(names[i], Estimate{flat[3 * i], flat[3 * i + 1], std::llround(flat[3 * i + 2])});
}

}  // namespace

bool ObservableSampler::watches(size_t stage) const {
  return settings_.watches(config_.run[stage].called(stage));
}

Rows ObservableSampler::observe(const SampleContext& sampling) {
  const bool was_seen = std::exchange(last_seen_, sampling.now) == sampling.now;
  if (settings_.is_for_gravity()) return was_seen ? Rows{} : observable_->observe(sampling);
  if (!observable_) {
    finished_.resize(sampling.stage);
    observable_ = make();
  }
  Rows rows = observable_->observe(sampling);
  for (Named<double>& row : rows) row.emplace(row.begin(), "stage", static_cast<double>(sampling.stage));
  if (sampling.ends_stage) finished_.push_back(std::exchange(observable_, nullptr)->estimates());
  return rows;
}

Named<Estimate> ObservableSampler::estimates(size_t stage) const {
  if (stage < finished_.size()) return finished_[stage];
  return observable_ && stage == finished_.size() ? observable_->estimates() : Named<Estimate>{};
}

void ObservableSampler::persist(Archive& archive, const std::string& prefix) {
  if (settings_.is_for_gravity()) return observable_->persist(archive, prefix);
  auto stages = static_cast<int64_t>(finished_.size());
  archive.keep(prefix + "finished_stages", stages);
  if (stages < 0 || stages > std::ssize(config_.run)) Archive::fail(prefix + "finished_stages");
  finished_.resize(stages);
  for (size_t stage = 0; stage < finished_.size(); ++stage)
    persist_estimates(archive, fmt::format("{}stages/{}/", prefix, stage), finished_[stage]);
  bool is_under_way = observable_ != nullptr;
  archive.keep(prefix + "is_under_way", is_under_way);
  if (!is_under_way) return;
  if (archive.restoring()) observable_ = make();
  observable_->persist(archive, prefix + "probe/");
}

}  // namespace mote
