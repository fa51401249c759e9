#include "sim/observables/observer.hpp"

#include <fmt/format.h>

#include "sim/observables/common/selection.hpp"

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

void check_members(const ObservableCheck& check, const char* key, const std::string& name) {
  const bool is_empty =
      with_key(check.item + "." + key, [&] { return members_of(check.system, name).empty(); });
  check.refuse_if(check.is_so_everywhere(is_empty), key, fmt::format("no particle has the type '{}'", name));
}

void check_volume(const ObservableCheck& check) {
  const int periodic_axes = static_cast<int>(check.box.periodic(0)) +
                            static_cast<int>(check.box.periodic(1)) + static_cast<int>(check.box.periodic(2));
  check.refuse_if(check.settings.area && periodic_axes != 1, "area",
                  fmt::format("this is a wire's cross-section, so the box needs one periodic axis, not {}",
                              periodic_axes));
  check.refuse_if(!check.system.has_box && !check.settings.volume, "kind",
                  "the system has no box, so this needs a volume");
}

void check_observable(const ObservableCheck& check) {
  const ObservableConfig& settings = check.settings;
  if (settings.group) check_members(check, "group", *settings.group);
  if (settings.fit) check_members(check, "fit", *settings.fit);
  for (const std::string& name : settings.groups.value_or(std::vector<std::string>()))
    check_members(check, "groups", name);
  if (settings.between) {
    for (const std::string& name : *settings.between) check_members(check, "between", name);
  }
  check.refuse_if(settings.molecules.value_or(false) && check.is_so_everywhere(check.system.molecule.empty()),
                  "molecules", "no part of the system has molecule ids");
  if (const auto check_kind = settings.info().check.value) check_kind(check);
  if (settings.takes("volume")) check_volume(check);
}

}  // namespace

void check_observables(const Config& config, const System& system) {
  for (size_t index = 0; index < config.observe.size(); ++index)
    check_observable({config.observe[index], config, system, fmt::format("observe.{}", index)});
}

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
  if (!sampling.ends_stage) return rows;
  warning_ = observable_->warning();
  finished_.push_back(std::exchange(observable_, nullptr)->estimates());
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
