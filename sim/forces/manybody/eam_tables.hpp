// What the embedded-atom method shares with the angular-dependent potential.
#pragma once

#include <fmt/format.h>

#include "kernels/manybody/eam_passes.hpp"
#include "sim/forces/manybody/eam_file.hpp"
#include "sim/forces/term/force_term.hpp"
#include "sim/parameters/cubic_fit.hpp"
#include "sim/parameters/element_map.hpp"

namespace mote {

/// Holds the tables of one system's elements on a device, and notes any density that leaves them.
template <class Real>
class EamTableSpace {
 public:
  /// `key` is the term's.
  EamTableSpace(const TermContext& context, const EamFile& file, const ElementMap& map, double energy_unit,
                bool extrapolates, std::string key)
      : context_(context),
        key_(std::move(key)),
        extrapolates_(extrapolates),
        embedding_(context.device, cubics(file.embedding, map, 0, energy_unit)),
        density_(context.device, cubics(file.density, map, file.elements.size(), 1)),
        pair_(context.device, cubics(file.r_times_pair, map, file.elements.size(), energy_unit)),
        outside_(context.device, std::vector<int32_t>(context.particles.replicas(), Control::none)),
        tables_{
            {static_cast<Real>(1 / file.distance_step), static_cast<int32_t>(file.density[0].size()) - 1},
            {static_cast<Real>(1 / file.density_step), static_cast<int32_t>(file.embedding[0].size()) - 1},
            static_cast<Real>(square(file.cutoff)),
            map.count(),
            static_cast<int32_t>(std::bit_ceil(static_cast<uint32_t>(map.count()))) - 1,
            embedding_.data(),
            density_.data(),
            pair_.data()} {}

  /// The tables are by pair, in rows of `in_row`, or by element if that is zero.
  static std::vector<Cubic<Real>> cubics(const std::vector<std::vector<double>>& tables,
                                         const ElementMap& map, size_t in_row, double scale) {
    Cubics all;
    for (size_t a = 0; a < static_cast<size_t>(map.count()); ++a) {
      for (size_t b = 0; b < static_cast<size_t>(in_row > 0 ? map.count() : 1); ++b) {
        Cubics own(tables[0].size() - 1);
        if (std::max(a, b) < map.used.size())
          own = cubics_by_differences(tables[in_row > 0 ? map.used[a] * in_row + map.used[b] : map.used[a]],
                                      scale);
        all.insert(all.end(), own.begin(), own.end());
      }
    }
    return cubics_in<Real>(all);
  }

  const EamTables<Real>& tables() const { return tables_; }
  EamRange range() const { return {context_.particles.view().tag.data(), outside_.data(), extrapolates_}; }

  std::optional<RangeExcess> range_excess(int32_t replica) const {
    const int32_t tag = extrapolates_ ? Control::none : lowest_outside(outside_.download(replica));
    if (tag == Control::none) return std::nullopt;
    return RangeExcess{
        tag,
        fmt::format("has a density outside the EAM table, which runs from 0 to {:g}. Look for overlapping "
                    "atoms or a wrong lattice constant; forces.{}.extrapolate: true continues the "
                    "embedding energy in a straight line, as LAMMPS does for EAM",
                    last_density(), key_)};
  }

  std::string warning() const {
    if (!extrapolates_ || lowest_outside(std::ranges::min(outside_.download())) == Control::none) return "";
    return fmt::format(
        "an atom's density has left the EAM table, which runs from 0 to {:g}, so its embedding energy is "
        "extrapolated",
        last_density());
  }

 private:
  int32_t lowest_outside(int32_t own) const { return IdRange{context_.ranks}.allreduce_min(own); }
  double last_density() const {
    return tables_.densities.intervals / static_cast<double>(tables_.densities.per_step);
  }

  TermContext context_;
  std::string key_;
  bool extrapolates_;
  Buffer<Cubic<Real>> embedding_, density_, pair_;
  Buffer<int32_t> outside_;
  EamTables<Real> tables_;
};

inline constexpr const char* extrapolate_help =
    "Past the table's last density, the embedding energy goes on in a straight line. Otherwise the run "
    "stops.";

}  // namespace mote
