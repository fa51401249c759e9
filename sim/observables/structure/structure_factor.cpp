#include <fmt/format.h>

#include "kernels/observe/waves.hpp"
#include "sim/observables/common/binned_observable.hpp"
#include "sim/observables/common/geometry.hpp"
#include "sim/observables/common/selection.hpp"
#include "sim/observables/structure/wave_vectors.hpp"

namespace mote {
namespace {

double largest_wave_number(const ObservableConfig& settings, const System& system) {
  return settings.k_max.value_or(to_two_digits(16 / mean_spacing(settings, system)));
}

class StructureFactor final : public BinnedObservable {
 public:
  StructureFactor(const ObservableConfig& settings, Replica replica)
      : BinnedObservable(settings.bins.value(), 3),
        replica_(replica),
        k_max_(largest_wave_number(settings, replica.system())),
        most_in_shell_(settings.vectors.value()),
        selection_(replica, members_of(replica.system(), settings.group)),
        phases_(replica.device(), selection_.count()) {}

  Named<Estimate> estimates() const override {
    const int32_t peak = peak_of(s);
    return {{"peak_k", {average(peak, k).mean}}, {"peak_s", average(peak, s)}};
  }

 private:
  enum Quantity : size_t { k, s, vectors };

  /// The squared amplitude of each wave.
  std::vector<double> intensities_of(const std::vector<Vec3i>& waves) {
    constexpr size_t enough_threads = 1 << 20;
    constexpr size_t smallest_chunk = 256;
    Device& device = replica_.device();
    const size_t chunk =
        std::max(smallest_chunk, divide_up(phases_.size(), divide_up(enough_threads, waves.size())));
    const std::span<const Vec3i> periods = waves_.make_room(waves.size());
    const std::span<WaveAmplitude> partials =
        partials_.make_room(waves.size() * divide_up(phases_.size(), chunk));
    const std::span<WaveAmplitude> amplitudes = amplitudes_.make_room(waves.size());
    waves_.upload(waves);
    device.for_each({}, replica_.count(),
                    GatherPhases{replica_.view(), selection_.members(), phases_.span()});
    device.for_each({}, static_cast<int32_t>(partials.size()),
                    SumWaves{phases_.span(), periods, chunk, partials});
    device.for_each({}, static_cast<int32_t>(waves.size()), FoldWaves{partials, amplitudes});
    std::vector<double> intensities;
    for (const WaveAmplitude sum : replica_.id_range().allreduce_sums(amplitudes_.download()))
      intensities.push_back(square(sum.real) + square(sum.imaginary));
    return intensities;
  }

  void sample() override {
    const Box& box = replica_.box();
    std::vector<Vec3i> waves;
    std::vector<size_t> starts = {0};
    for (int32_t bin = 0; bin < bins(); ++bin) {
      const std::vector<Vec3i> shell =
          waves_in_shell(box, k_max_ * bin / bins(), k_max_ * (bin + 1) / bins(), most_in_shell_);
      waves.insert(waves.end(), shell.begin(), shell.end());
      starts.push_back(waves.size());
    }
    if (waves.empty()) return;
    const std::vector<double> intensities = intensities_of(waves);
    for (int32_t bin = 0; bin < bins(); ++bin) {
      if (starts[bin] == starts[bin + 1]) continue;
      double lengths = 0;
      double intensity = 0;
      for (size_t wave = starts[bin]; wave < starts[bin + 1]; ++wave) {
        lengths += norm(wave_vector(box, waves[wave]));
        intensity += intensities[wave];
      }
      const auto count = static_cast<double>(starts[bin + 1] - starts[bin]);
      add(bin, k, lengths / count);
      add(bin, s, intensity / (count * selection_.total()));
      add(bin, vectors, count);
    }
  }

  Named<double> row_of(int32_t bin) const override {
    Named<double> row = {{"k", average(bin, k).mean}};
    add_with_error(row, "s", average(bin, s));
    row.emplace_back("vectors", average(bin, vectors).mean);
    return row;
  }

  Replica replica_;
  double k_max_;
  size_t most_in_shell_;
  Selection selection_;
  Buffer<BoxPhases> phases_;
  Buffer<Vec3i> waves_{replica_.device()};
  Buffer<WaveAmplitude> partials_{replica_.device()}, amplitudes_{replica_.device()};
};

void complete_structure_factor(const ObservableDraft& draft) {
  ObservableConfig& settings = draft.settings;
  settings.bins = settings.bins.value_or(100);
  settings.vectors = settings.vectors.value_or(64);
  draft.refuse_if(settings.bins > 1000, "bins", "structure_factor takes at most 1000 bins");
  draft.refuse_if(*settings.bins * *settings.vectors > 1'000'000, "vectors",
                  "bins times vectors must be at most 1000000");
}

void check_structure_factor(const ObservableCheck& check) {
  constexpr double most_periods = 10000;
  check.refuse_if(!check.system.is_fully_periodic(), "kind",
                  "this needs a box that is periodic along every axis");
  const double k_max = largest_wave_number(check.settings, check.system);
  const double smallest =
      2 * std::numbers::pi /
      std::max({norm(check.box.edge(0)), norm(check.box.edge(1)), norm(check.box.edge(2))});
  check.refuse_if(k_max < smallest, "k_max",
                  fmt::format("the box has no wave number below {:.3g}", smallest));
  check.refuse_if(k_max > most_periods * smallest, "k_max",
                  fmt::format("{:g} is beyond the limit of {:.3g}: {} periods along the box", k_max,
                              most_periods * smallest, most_periods));
}

double structure_factor_bytes(const ObservableConfig& settings, const Config& /*config*/,
                              const System& system) {
  return sizeof(BoxPhases) * members_in(settings, system);
}

}  // namespace

void add_structure_factor(ObservableKinds& kinds) {
  kinds.push_back({.name = "structure_factor",
                   .output = ObservableOutput::bins,
                   .keys = "group bins k_max vectors",
                   .needs_molecules = false,
                   .needs_three_dimensions = false,
                   .complete = complete_structure_factor,
                   .check = check_structure_factor,
                   .device_bytes = structure_factor_bytes,
                   .checkpoint_bytes = nullptr,
                   .make = make_observable<StructureFactor>});
}

}  // namespace mote
