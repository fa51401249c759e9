#include <fmt/format.h>

#include <numbers>

#include "kernels/observe/histograms.hpp"
#include "sim/observables/common/binned_observable.hpp"
#include "sim/observables/common/cell_list.hpp"
#include "sim/observables/common/geometry.hpp"
#include "sim/observables/common/selection.hpp"

namespace mote {
namespace {

double rdf_range(const ObservableConfig& settings, const System& system) {
  return settings.max.value_or(to_two_digits(4 * mean_spacing(settings, system)));
}

struct PairRoles {
  std::vector<std::uint8_t> by_tag;
  std::vector<int32_t> involved;
  double centers = 0, partners = 0, both = 0;

  PairRoles(const ObservableConfig& settings, const System& system) : by_tag(system.size()) {
    const auto side = [&](size_t index) {
      return members_of(system, settings.between ? settings.between->at(index) : settings.group);
    };
    for (const int32_t tag : side(0)) by_tag[tag] |= SearchPoint::center;
    for (const int32_t tag : side(1)) by_tag[tag] |= SearchPoint::partner;
    for (int32_t tag = 0; tag < system.size(); ++tag) {
      if (by_tag[tag] != 0) involved.push_back(tag);
      centers += (by_tag[tag] & SearchPoint::center) != 0 ? 1 : 0;
      partners += (by_tag[tag] & SearchPoint::partner) != 0 ? 1 : 0;
    }
    const std::vector<double> sums =
        system.id_range.allreduce_sums(std::vector{centers, partners, static_cast<double>(involved.size())});
    std::tie(centers, partners, both) = std::tuple(sums[0], sums[1], sums[0] + sums[1] - sums[2]);
  }
};

class Rdf final : public BinnedObservable {
 public:
  Rdf(const ObservableConfig& settings, Replica replica, const PairRoles& roles)
      : BinnedObservable(settings.bins.value(), 2),
        settings_(settings),
        replica_(replica),
        range_(rdf_range(settings, replica.system())),
        centers_(roles.centers),
        pairs_(std::max(1.0, roles.centers * roles.partners - roles.both)),
        selection_(replica, roles.involved),
        roles_(replica.device(), roles.by_tag),
        list_(replica.device(), selection_.count()),
        copies_(std::min(256, selection_.count() / CountPairs::points_per_turn + 1)),
        counts_(replica.device(), static_cast<size_t>(copies_) * bins()),
        totals_(replica.device(), bins()) {}

  Named<Estimate> estimates() const override {
    const int32_t peak = peak_of(g);
    return {{"peak_r", {edge(peak + 0.5)}},
            {"peak_g", average(peak, g)},
            {"coordination", average(bins() - 1, coordination)}};
  }

 private:
  enum Quantity : size_t { g, coordination };

  double edge(double bin) const { return range_ * bin / bins(); }

  double volume_within(double radius) const {
    return std::numbers::pi * square(radius) * (replica_.system().dimensions == 2 ? 1 : 4 * radius / 3);
  }

  void sample() override {
    // Cells of half the range leave fewer pairs to reject.
    const CellListView cells = list_.build(replica_, range_ / 2, range_, selection_.members(), roles_.span());
    counts_.zero();
    replica_.device().for_each({}, cells.count(), CountPairs{cells, range_, bins(), copies_, counts_.span()});
    replica_.device().for_each({}, bins(), FoldCounts{counts_.span(), totals_.span()});
    const std::vector<double> counts = replica_.id_range().allreduce_sums(totals_.download());
    const double pair_density = pairs_ / observed_volume(settings_, replica_.box());
    double within = 0;
    for (int32_t bin = 0; bin < bins(); ++bin) {
      const double shell = volume_within(edge(bin + 1)) - volume_within(edge(bin));
      within += counts[bin];
      add(bin, g, counts[bin] / (pair_density * shell));
      add(bin, coordination, within / centers_);
    }
  }

  Named<double> row_of(int32_t bin) const override {
    Named<double> row = {{"r", edge(bin + 0.5)}};
    add_with_error(row, "g", average(bin, g));
    add_with_error(row, "coordination", average(bin, coordination));
    return row;
  }

  const ObservableConfig& settings_;
  Replica replica_;
  double range_, centers_, pairs_;
  Selection selection_;
  Buffer<std::uint8_t> roles_;
  CellList list_;
  int32_t copies_;
  Buffer<uint64_t> counts_;
  Buffer<double> totals_;
};

std::unique_ptr<Observable> make_rdf(const ObservableConfig& settings, const Config& /*config*/,
                                     const Replica& replica) {
  return std::make_unique<Rdf>(settings, replica, PairRoles(settings, replica.system()));
}

void complete_rdf(const ObservableDraft& draft) {
  ObservableConfig& settings = draft.settings;
  settings.bins = settings.bins.value_or(200);
  draft.refuse_if(settings.max && *settings.max <= 0, "max", "this must be above 0");
  draft.refuse_if(settings.between && settings.group, "between", "give either this or group");
}

void check_rdf(const ObservableCheck& check) {
  constexpr double most_spacings = 30;
  constexpr double most_widths = 50;
  const double range = rdf_range(check.settings, check.system);
  double limit = most_spacings * mean_spacing(check.settings, check.system);
  for (int axis = 0; axis < 3; ++axis) {
    if (check.box.periodic(axis)) limit = std::min(limit, most_widths * check.box.perpendicular_width(axis));
  }
  check.refuse_if(range > limit, "max",
                  fmt::format("{:g} is beyond the limit of {:.3g}: {} mean spacings, or {} widths of the box",
                              range, limit, most_spacings, most_widths));
}

double rdf_bytes(const ObservableConfig& /*settings*/, const Config& /*config*/, const System& system) {
  return search_bytes * system.size();
}

}  // namespace

void add_rdf(ObservableKinds& kinds) {
  kinds.push_back({.name = "rdf",
                   .output = ObservableOutput::bins,
                   .keys = "group between bins max area volume",
                   .needs_molecules = false,
                   .needs_three_dimensions = false,
                   .complete = complete_rdf,
                   .check = check_rdf,
                   .device_bytes = rdf_bytes,
                   .checkpoint_bytes = nullptr,
                   .make = make_rdf,
                   .suits_periodic_gravity = true});
}

}  // namespace mote
