#include <bit>
#include <map>

#include "kernels/pair/any_potential.hpp"
#include "sim/base/precision.hpp"
#include "sim/forces/pair/pair_term.hpp"
#include "sim/forces/pair/pair_terms.hpp"
#include "sim/forces/pair/vdw_switches.hpp"
#include "sim/parameters/cubic_fit.hpp"

namespace mote {
namespace {

/// The cubics of every table in use, one after another.
struct FittedTables {
  Cubics cubics;
  std::map<const PairTableFile::Table*, std::pair<size_t, size_t>> places;

  FittedTables(const PairConfig& config, const PairTable& table) {
    for (const PairTable::Pair& pair : table.pairs) {
      if (pair.table == nullptr || places.contains(pair.table)) continue;
      const Cubics own = cubics_of(config.trust ? rebuilt_from(*config.trust, *pair.table) : *pair.table,
                                   config.file.contents().units.energy_unit(config.units));
      places[pair.table] = {cubics.size(), own.size()};
      cubics.insert(cubics.end(), own.begin(), own.end());
    }
  }

  template <class Real>
  Tabulated<Real> potential(const PairTableFile::Table* table, const Cubic<Real>* all) const {
    const auto [first, intervals] = places.at(table);
    const double per_step =
        static_cast<double>(intervals) / (table->distance.back() - table->distance.front());
    return {all + first,
            {static_cast<Real>(per_step), static_cast<int32_t>(intervals)},
            static_cast<Real>(table->distance.front())};
  }
};

/// A potential's members are its parameters, in order, unless it has a with().
template <template <class> class Potential, class Real>
AnyPotential<Real> from_values(std::span<const double> values, double cutoff) {
  if constexpr (requires { Potential<Real>::with(values, cutoff); }) {
    return AnyPotential<Real>::of(Potential<Real>::with(values, cutoff));
  } else {
    std::array<Real, sizeof(Potential<Real>) / sizeof(Real)> members{};
    if (values.size() != members.size())
      throw std::logic_error("a potential needs a member for each parameter, or with()");
    std::copy(values.begin(), values.end(), members.begin());
    return AnyPotential<Real>::of(std::bit_cast<Potential<Real>>(members));
  }
}

template <class Real, template <class> class... Registered>
constexpr auto makers_of(PotentialList<Registered...> /*registry*/) {
  return std::array{&from_values<Registered, Real>...};
}

template <class Real>
AnyPotential<Real> potential_of(PairStyle style, std::span<const double> values, const PairTable::Pair& pair,
                                const FittedTables& tables, const Cubic<Real>* cubics) {
  using Any = AnyPotential<Real>;
  if (style >= PairStyle::first_registered) {
    const size_t place = static_cast<size_t>(style) - static_cast<size_t>(PairStyle::first_registered);
    return makers_of<Real>(RegisteredPotentials{}).at(place)(values, pair.cutoff);
  }
  if (style == PairStyle::dpd)
    return Any::of(DpdRepulsion<Real>{static_cast<Real>(values[0]), static_cast<Real>(pair.cutoff)});
  if (style == PairStyle::table) return Any::of(tables.potential(pair.table, cubics));
  return Any::of(LennardJones<Real>::with(values[0], values[1]));
}

template <class Real>
TermPointer any_potential_term(const TermContext& context, const PairConfig& config, const PairTable& table,
                               std::span<const System> replicas) {
  const auto tables = std::make_shared<const FittedTables>(config, table);
  const auto on_device =
      std::make_shared<Buffer<Cubic<Real>>>(context.device, cubics_in<Real>(tables->cubics));
  const auto make = [=, pairs = table.pairs](
                        size_t index, std::span<const double> values) -> Smoothed<AnyPotential<Real>, Real> {
    const PairTable::Pair& pair = pairs[index];
    if (info_of(config.style).mixes() && (values[0] == 0 || values[1] == 0)) return {};
    if (config.has_vdw_switch()) {
      const auto cutoff2 = static_cast<Real>(square(pair.cutoff));
      return {cutoff2, 0, 0, cutoff2,
              AnyPotential<Real>::of(SwitchedLennardJones<Real>{
                  LennardJones<Real>::with(values[0], values[1]), vdw_switch_of<Real>(config, pair.cutoff)})};
    }
    const PairResult<double> end =
        potential_of(config.style, values, pair, *tables, tables->cubics.data())(square(pair.cutoff));
    const double slope = config.force_shift ? end.force_over_r * pair.cutoff : 0;
    const double shift = config.shift || config.force_shift ? end.energy + slope * pair.cutoff : 0;
    return {static_cast<Real>(square(pair.cutoff)), static_cast<Real>(shift), static_cast<Real>(slope),
            static_cast<Real>(square(config.switch_from.value_or(pair.cutoff))),
            potential_of<Real>(config.style, values, pair, *tables, on_device->data())};
  };
  AnyPotentialPass<Real> blank;
  const auto first =
      std::ranges::find_if(table.pairs, [](const PairTable::Pair& pair) { return pair.cutoff > 0; });
  if (config.has_vdw_switch()) {
    blank = AnyPotentialPass<Real>::template for_one<SwitchedLennardJones>();
  } else if (first != table.pairs.end()) {
    blank.place = potential_of<Real>(config.style, table.values_at(first - table.pairs.begin(), 0), *first,
                                     *tables, on_device->data())
                      .place;
    blank.is_smoothed = config.force_shift || config.switch_from;
  }
  auto term = std::make_unique<PairTerm<AnyPotentialPass<Real>>>(context, config.style, table, make, blank);
  term->set_tail({context.particles, config, table, replicas});
  return term;
}

}  // namespace

TermPointer make_any_potential(const TermContext& context, const PairConfig& config,
                               std::span<const System> replicas) {
  const PairTable table = resolve_pairs(config, replicas.front());
  return with_real(context.precision, [&]<class Real>(Real) {
    return any_potential_term<Real>(context, config, table, replicas);
  });
}

}  // namespace mote
