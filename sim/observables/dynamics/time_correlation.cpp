// With an even schedule, sample number n is an origin for the lags up to the largest power of two that
// divides n, and sample 0 for all. The windows of one lag then never overlap, only about log2(n) frames are
// kept, and nothing depends on how long the stage will be. Any other schedule has the stage's start as its
// one origin.
#include <fmt/format.h>

#include <algorithm>
#include <set>
#include <unordered_map>

#include "kernels/observe/tracks.hpp"
#include "sim/config/output_plan.hpp"
#include "sim/measure/totals.hpp"
#include "sim/observables/common/selection.hpp"
#include "sim/observables/dynamics/correlation_table.hpp"
#include "sim/parameters/special_pairs.hpp"

namespace mote {
namespace {

/// Every lag up to 32 samples is kept, and then 16 in each octave.
bool is_kept_lag(uint64_t lag) { return lag == 0 || (lag >> std::countr_zero(lag)) < 32; }

/// A lag is counted in steps where possible, so that equal lags are equal to the last bit.
double time_since(TimePoint origin, const SampleContext& sampling) {
  const StageClock& clock = sampling.clock;
  if (clock.is_adaptive || sampling.now.step > clock.last_whole_step())
    return sampling.now.time - origin.time;
  return static_cast<double>(sampling.now.step - origin.step) * clock.dt;
}

/// Groups each molecule's tags where the first of them was, so that id ranges keep that order.
std::vector<int32_t> sorted_by_molecule(const System& system, std::vector<int32_t> tags) {
  std::unordered_map<int64_t, int32_t> first_tags;
  for (const int32_t tag : tags) first_tags.try_emplace(system.molecule[tag], tag);
  std::ranges::stable_sort(tags, {}, [&](int32_t tag) {
    return system.molecule[tag] == 0 ? tag : first_tags[system.molecule[tag]];
  });
  return tags;
}

/// Averages a per-particle vector over each molecule by mass. A particle in no molecule counts as one.
class MoleculeMeans {
 public:
  /// The tags are sorted by molecule.
  MoleculeMeans(Device& device, const System& system, std::span<const int32_t> tags)
      : device_(device),
        first_slots_(device),
        weights_(device, tags.size()),
        of_particles_(device, 3 * tags.size()) {
    std::vector<int32_t> first_slots = {0};
    std::vector<double> weights(tags.size());
    double mass = 0;
    for (int32_t slot = 0; slot < std::ssize(tags); ++slot) {
      const int64_t molecule = system.molecule[tags[slot]];
      mass += system.mass[tags[slot]];
      if (molecule != 0 && slot + 1 < std::ssize(tags) && system.molecule[tags[slot + 1]] == molecule)
        continue;
      for (int32_t own = first_slots.back(); own <= slot; ++own) weights[own] = system.mass[tags[own]] / mass;
      first_slots.push_back(slot + 1);
      mass = 0;
    }
    first_slots_ = {device, first_slots};
    weights_.upload(weights);
  }

  int32_t count() const { return static_cast<int32_t>(first_slots_.size()) - 1; }
  Vec3Array<double> input() const { return {of_particles_.data(), weights_.size()}; }
  void average_into(Vec3Array<double> target) const {
    device_.for_each({}, count(), AverageTracks{first_slots_.data(), weights_.data(), input(), target});
  }

 private:
  Device& device_;
  Buffer<int32_t> first_slots_;
  Buffer<double> weights_, of_particles_;
};

std::vector<int32_t> followed_tags(const ObservableConfig& settings, const System& system) {
  const std::vector<int32_t> tags = members_of(system, settings.group);
  return settings.molecules.value_or(false) ? sorted_by_molecule(system, tags) : tags;
}

bool is_connected(const System& system) {
  const std::vector<std::vector<int32_t>> bonded = bonded_neighbors(system);
  std::vector<bool> is_reached(bonded.size());
  for (std::vector<int32_t> open = {0}; !open.empty();) {
    const int32_t tag = open.back();
    open.pop_back();
    if (!is_reached[tag]) open.insert(open.end(), bonded[tag].begin(), bonded[tag].end());
    is_reached[tag] = true;
  }
  return std::ranges::count(is_reached, false) == 0;
}

/// Whether the system is a lone particle, or a lone molecule that is held together by bonds.
bool is_one_body(const System& system) {
  int64_t lowest = std::numeric_limits<int64_t>::max();
  int64_t highest = 0;
  for (const int64_t molecule : system.molecule) {
    lowest = std::min(lowest, molecule);
    highest = std::max(highest, molecule);
  }
  const bool has_one_id = system.id_range.allreduce_min(lowest) == system.id_range.allreduce_max(highest);
  return system.total() == 1 ||
         (has_one_id && system.topology.bonds.total() + 1 >= static_cast<size_t>(system.total()) &&
          (!system.id_range.is_whole() || is_connected(system)));
}

class TimeCorrelation final : public Observable {
 public:
  TimeCorrelation(const ObservableConfig& settings, Replica replica, Correlation kind)
      : replica_(replica),
        kind_(kind),
        wave_number_(settings.k.value_or(0)),
        selection_(replica, followed_tags(settings, replica.system())),
        table_(kind, replica.system().dimensions),
        is_one_body_(is_one_body(replica.system())) {
    if (settings.molecules.value_or(false))
      molecules_.emplace(replica.device(), replica.system(), followed_tags(settings, replica.system()));
  }

  Rows observe(const SampleContext& sampling) override {
    const Schedule::Kind spacing = sampling.schedule.kind;
    if (spacing != Schedule::Kind::steps && spacing != Schedule::Kind::time) {
      sample(sampling, false);
      return {table_.row(table_.size() - 1)};
    }
    if (sampling.clock.is_due(sampling.schedule, sampling.now)) sample(sampling, true);
    Rows rows;
    for (size_t index = 0; index < table_.size() && sampling.ends_stage; ++index)
      rows.push_back(table_.row(index));
    return rows;
  }

  Named<Estimate> estimates() const override { return table_.estimates(); }

  void persist(Archive& archive, const std::string& prefix) override {
    table_.persist(archive, prefix);
    archive.keep(prefix + "samples", samples_);
    auto count = static_cast<int64_t>(origins_.size());
    archive.keep(prefix + "origin_count", count);
    if (count < 0 || count > 64) Archive::fail(prefix + "origin_count");
    origins_.resize(count);
    for (size_t index = 0; index < origins_.size(); ++index) {
      const std::string name = fmt::format("{}origins/{}/", prefix, index);
      Origin& origin = origins_[index];
      archive.keep(name + "sample", origin.sample);
      archive.keep(name + "step", origin.time_point.step);
      archive.keep(name + "time", origin.time_point.time);
      archive.keep(name + "lags", origin.history.lags);
      archive.keep(name + "values", origin.history.values);
      archive.keep(name + "scatters", origin.history.scatters);
      frame(index);
      std::vector<double> values = frames_[index].download();
      archive.collective_keep(name + "frame", values, replica_.id_range().ranks, 3);
      if (archive.restoring()) frames_[index].upload(values);
    }
  }

 private:
  struct Origin {
    int64_t sample = 0;
    TimePoint time_point;
    OriginHistory history;
  };

  int32_t count() const { return molecules_ ? molecules_->count() : selection_.count(); }
  size_t frame_size() const { return 3 * static_cast<size_t>(count()); }

  /// Returns the frame of the origin with this index, which it allocates if need be.
  Vec3Array<double> frame(size_t index) {
    while (frames_.size() <= index) frames_.emplace_back(replica_.device(), frame_size());
    return {frames_[index].data(), frame_size() / 3};
  }

  /// The motion of the system's centre of mass is subtracted, unless driven groups fix the frame, or the
  /// system is one body.
  void store(Vec3Array<double> target) const {
    const Track track{replica_.view(), replica_.unflipped_box(), kind_ == Correlation::velocity};
    const Totals sums = observed_totals(replica_, replica_.count(), WeighTracks{track});
    const bool drifts = sums[0] > 0 && !is_one_body_ && !replica_.motion().drives();
    const Vec3d drift = drifts ? Vec3d{sums[1], sums[2], sums[3]} * (1 / sums[0]) : Vec3d{};
    replica_.device().for_each(
        {}, replica_.count(),
        StoreTracks{track, selection_.members(), drift, molecules_ ? molecules_->input() : target});
    if (molecules_) molecules_->average_into(target);
  }

  void sample(const SampleContext& sampling, bool is_even) {
    const int64_t number = samples_++;
    const size_t newest = origins_.size();
    const auto total = static_cast<int32_t>(replica_.id_range().allreduce_sum(count()));
    store(frame(newest));
    if (is_even || number == 0) origins_.push_back({number, sampling.now});
    for (size_t index = 0; index < origins_.size(); ++index) {
      Origin& origin = origins_[index];
      if (is_even && !is_kept_lag(number - origin.sample)) continue;
      Totals means =
          observed_totals(replica_, count(),
                          CompareTracks{kind_, frame(index), frame(newest), replica_.unflipped_box(),
                                        wave_number_, replica_.system().dimensions});
      for (double& mean : means) mean /= total;
      table_.add(origin.history, time_since(origin.time_point, sampling), means, total);
    }
    if (is_even) drop_spent_origins(number);
  }

  /// Origins that have given all their lags always lie just before the newest.
  void drop_spent_origins(int64_t number) {
    for (size_t newest = origins_.size() - 1; newest > 1; --newest) {
      const int64_t earlier = origins_[newest - 1].sample;
      if (number - earlier < (earlier & -earlier)) break;
      std::swap(origins_[newest - 1], origins_[newest]);
      std::swap(frames_[newest - 1], frames_[newest]);
      origins_.pop_back();
    }
  }

  Replica replica_;
  Correlation kind_;
  double wave_number_;
  Selection selection_;
  std::optional<MoleculeMeans> molecules_;
  CorrelationTable table_;
  bool is_one_body_;
  int64_t samples_ = 0;
  std::vector<Origin> origins_;
  std::vector<Buffer<double>> frames_;
};

void complete_self_scattering(const ObservableDraft& draft) {
  draft.refuse_if(!draft.settings.k, "",
                  "self_scattering needs k, a wave number such as that of the structure factor's peak");
}

/// With an even schedule a time correlation keeps one frame for each doubling of its samples.
double correlation_frame_bytes(const ObservableConfig& observable, const Config& config,
                               const System& system) {
  int64_t samples = 1;
  const std::vector<StageClock> clocks = stage_clocks(config);
  for (size_t stage = 0; stage < clocks.size(); ++stage) {
    const Schedule schedule = observable.every.value_or(log_schedule(config, stage));
    const bool is_even = schedule.kind == Schedule::Kind::steps || schedule.kind == Schedule::Kind::time;
    if (is_even && observable.watches(config.run[stage].called(stage)))
      samples = std::max(samples, clocks[stage].count_due(schedule));
  }
  double followed = members_in(observable, system);
  if (observable.molecules.value_or(false)) {
    const std::set<int64_t> molecules(system.molecule.begin(), system.molecule.end());
    followed *= static_cast<double>(molecules.size()) / system.size();
  }
  return (std::floor(std::log2(static_cast<double>(samples) + 1)) + 1) * sizeof(Vec3d) * followed;
}

double correlation_bytes(const ObservableConfig& observable, const Config& config, const System& system) {
  const double weights = observable.molecules.value_or(false)
                             ? (sizeof(Vec3d) + sizeof(double)) * members_in(observable, system)
                             : 0;
  return correlation_frame_bytes(observable, config, system) + weights +
         (observable.group ? double{sizeof(int32_t)} * system.size() : 0);
}

template <Correlation Kind>
ObservableKind correlation_kind(const char* name, const char* keys, ObservableKind::Complete complete) {
  return {.name = name,
          .output = ObservableOutput::time_correlation,
          .keys = keys,
          .needs_molecules = false,
          .needs_three_dimensions = false,
          .complete = complete,
          .check = nullptr,
          .device_bytes = correlation_bytes,
          .checkpoint_bytes = correlation_frame_bytes,
          .make = make_observable<TimeCorrelation, Kind>};
}

void check_velocities_last(const ObservableCheck& check) {
  for (size_t index = 0; index < check.config.run.size(); ++index) {
    const StageConfig& stage = check.config.run[index];
    check.refuse_if(stage.is_brownian() && check.settings.watches(stage.called(index)), "kind",
                    "brownian dynamics has no velocities that last; use msd, or list the other `stages`");
  }
}

}  // namespace

void add_time_correlations(ObservableKinds& kinds) {
  kinds.push_back(correlation_kind<Correlation::displacement>("msd", "group molecules", nullptr));
  kinds.push_back(correlation_kind<Correlation::scattering>("self_scattering", "group molecules k",
                                                            complete_self_scattering));
  kinds.push_back(
      correlation_kind<Correlation::velocity>("velocity_autocorrelation", "group molecules", nullptr));
  kinds.back().check = check_velocities_last;
}

}  // namespace mote
