#include "kernels/bonded/cmap.hpp"
#include "sim/forces/bonded/bonded_kind.hpp"
#include "sim/forces/bonded/bonded_term.hpp"
#include "sim/forces/term/term_bases.hpp"
#include "sim/state/by_tag_table.hpp"

namespace mote {

namespace {

const BondedStyles& cmap_styles() {
  static const BondedStyles styles{"cmap",
                                   {{"grid", {"size"}, true}},
                                   {{"size", "The points along each angle. A file gives their energies.", 0,
                                     0, 3, 360, BondedStyles::Parameter::Kind::count}}};
  return styles;
}

/// Returns the slopes of the periodic cubic splines through each row or column of a grid, for a spacing of 1.
/// They obey s[k-1] + 4 s[k] + s[k+1] = 3 (y[k+1] - y[k-1]), and each sweep of Gauss and Seidel halves their
/// error.
std::vector<double> periodic_slopes(const std::vector<double>& values, int32_t size, bool along_rows) {
  constexpr int sweeps = 60;
  std::vector<double> slopes(values.size());
  for (int32_t line = 0; line < size; ++line) {
    const auto at = [&](int32_t k) { return along_rows ? line * size + k % size : k % size * size + line; };
    for (int32_t k = size; k < (sweeps + 1) * size; ++k)
      slopes[at(k)] =
          (3 * (values[at(k + 1)] - values[at(k - 1)]) - slopes[at(k + 1)] - slopes[at(k - 1)]) / 4;
  }
  return slopes;
}

template <class Real>
class CmapTerm final : public ShortRangeTerm<Real> {
 public:
  CmapTerm(const TermContext& context, const Interactions& cmaps)
      : ShortRangeTerm<Real>(context, "cmap"),
        points_(context.device, points_of(cmaps.types)),
        cmaps_(context, entries_of(cmaps)) {}

  void queue(const ForceRequest& request) override {
    cmaps_.queue(request.abort_flag, {points_.data()}, this->output_for(request));
  }

 private:
  static int32_t size_of(const BondedType& type) { return static_cast<int32_t>(type["size"].from); }

  static std::vector<CmapPoint<Real>> points_of(const std::vector<BondedType>& types) {
    std::vector<CmapPoint<Real>> points;
    for (const BondedType& type : types) {
      const std::vector<double> by_phi = periodic_slopes(type.table, size_of(type), false);
      const std::vector<double> by_psi = periodic_slopes(type.table, size_of(type), true);
      const std::vector<double> by_both = periodic_slopes(by_phi, size_of(type), true);
      for (size_t k = 0; k < type.table.size(); ++k)
        points.push_back({static_cast<Real>(type.table[k]), static_cast<Real>(by_phi[k]),
                          static_cast<Real>(by_psi[k]), static_cast<Real>(by_both[k])});
    }
    return points;
  }

  static ByTagTable<Cmap>::Entries entries_of(const Interactions& cmaps) {
    std::vector<CmapGrid> grids;
    for (const BondedType& type : cmaps.types)
      grids.push_back({grids.empty() ? 0 : grids.back().first + square(grids.back().size), size_of(type)});
    ByTagTable<Cmap>::Entries entries;
    for (size_t k = 0; k < cmaps.list.size(); ++k) {
      const std::span<const int32_t> tags = cmaps.list[k];
      for (const int32_t tag : tags)
        entries.push_back({tag, {{tags[0], tags[1], tags[2], tags[3], tags[4]}, grids[cmaps.list.type[k]]}});
    }
    return entries;
  }

  Buffer<CmapPoint<Real>> points_;
  BondedItems<CmapForces<Real>> cmaps_;
};

class CmapKind final : public BondedKind {
 public:
  CmapKind() : BondedKind(cmap_styles(), "Forces from the grids of a backbone's two torsions.", 140, false) {}

 private:
  void check(const Interactions& cmaps, const ForcesConfig& /*forces*/,
             const System& /*system*/) const override {
    const auto is_square = [](const BondedType& type) {
      return static_cast<double>(type.table.size()) == square(type["size"].from);
    };
    if (cmaps.list.arity != 5 || !std::ranges::all_of(cmaps.types, is_square))
      throw KeyError("forces.cmaps", "each CMAP needs five atoms, and an energy for each point of its grid");
  }

  TermPointer make_term(const TermContext& context, const Interactions& cmaps,
                        const System& /*system*/) const override {
    return make_in_precision<CmapTerm>(context, cmaps);
  }
};

}  // namespace

void add_cmap_term(TermKinds& kinds) { kinds.push_back(std::make_unique<CmapKind>()); }

}  // namespace mote
