#include <vector>

#include "kernels/cpu/runtime/hot_loops.hpp"
#include "kernels/cpu/runtime/parallel.hpp"
#include "kernels/cpu/short_range/eam_loops.hpp"
#include "kernels/cpu/short_range/own_list.hpp"
#include "kernels/cpu/short_range/staging.hpp"
#include "kernels/formula/program.hpp"
#include "kernels/passes/pair_passes.hpp"

namespace mote::cpu {
namespace {

template <bool Mixture, bool WithEnergyVirial, class Pass, class Entry, class Real>
auto sum_list(const Pass& pass, const OwnList<Entry, Real>& list, std::vector<Real>& /*scratch*/) {
  typename Pass::Sum sum{};
  for (int32_t k = 0; k < list.count; ++k) pass.template add<Mixture, WithEnergyVirial>(sum, list[k]);
  return sum;
}

template <bool Mixture, bool WithEnergyVirial, class Entry, class Real>
PairSum<Real> sum_list(const LennardJonesPass<Real>& pass, const OwnList<Entry, Real>& list,
                       std::vector<Real>& /*scratch*/) {
  const auto only = pass.only_coefficients;
  const PackedPosition<Real> own = list.own;
  const Real area = list.unit * list.unit;
  const auto* row = pass.coefficients + own.type * pass.types;
  LaneSums<Real, WithEnergyVirial> sums;
  list.for_each_chunk([&](const ListChunk<Entry>& chunk, const PositionLanes<Real>& others, int32_t left) {
    RecordLanes<typename LennardJonesPass<Real>::Coefficients, Real> pairs;
    if constexpr (Mixture)
      pairs.gather([&](int lane) { return row + list.staged[chunk.entries[lane]].type; });
#pragma GCC unroll 1
    for (int lane = 0; lane < lanes; ++lane) {
      const Vec3<Real> d = own.separation(others.load(lane));
      sums.add(lane, d, (Mixture ? pairs.load(lane) : only)(norm2(d) * area, lane < left));
    }
  });
  return sums.total();
}

template <bool Mixture, bool WithEnergyVirial, class Entry, class Real, ChargedLoop Loop>
ChargedSum<Real> sum_list(const ChargedPass<Real, Loop>& given, const OwnList<Entry, Real>& list,
                          std::vector<Real>& /*scratch*/) {
  const ChargedPass<Real, Loop>& __restrict pass = given;
  const PackedPosition<Real> own = list.own;
  const Real area = list.unit * list.unit;
  LaneSums<Real, WithEnergyVirial> sums;
  Lanes<Real> vdw{};
  list.template for_each_chunk<ListLength::hundreds>(
      [&](const ListChunk<Entry>& chunk, const PositionLanes<Real>& others, int32_t left) {
        RecordLanes<VdwPair<Real>, Real> vdw_pairs;
        vdw_pairs.gather([&](int lane) { return &pass.vdw_of(own, list.staged[chunk.entries[lane]]); });
#pragma GCC unroll 1
        for (int lane = 0; lane < lanes; ++lane) {
          const PackedPosition<Real> other = others.load(lane);
          const Vec3<Real> d = own.separation(other);
          const ChargedPair<Real> pair =
              pass.pair(own, other, vdw_pairs.load(lane), norm2(d) * area, lane < left);
          sums.add(lane, d, pair.both);
          if constexpr (WithEnergyVirial) vdw[lane] += pair.vdw;
        }
      });
  return {sums.total(), lane_sum(vdw)};
}

/// The interpreter takes this many pairs of one list at once.
template <class Real>
struct FormulaBatch {
  static constexpr int32_t capacity = 64;
  int32_t size = 0;
  std::array<Vec3<Real>, capacity> d;
  std::array<const Truncated<Formula<Real>, Real>*, capacity> pairs;
};

/// `values` has a row for each instruction, and the first holds the squared distances.
template <class Real>
[[gnu::noinline]] void interpret(const FormulaProgram& program, const FormulaBatch<Real>& batch,
                                 Real* values) {
  vectorized([&] {
    constexpr size_t row = FormulaBatch<Real>::capacity;
    const int32_t size = batch.size;
    for (size_t index = 1; index < program.instructions.size(); ++index) {
      const Instruction& step = program.instructions[index];
      Real* __restrict result = values + index * row;
      if (step.operation == Operation::constant) {
        for (int32_t k = 0; k < size; ++k) result[k] = batch.pairs[k]->potential.constants[step.a];
        continue;
      }
      with_arithmetic<Real>(step.operation, [&](auto arithmetic) {
        for (int32_t k = 0; k < size; ++k)
          result[k] =
              arithmetic(values[step.a * row + k], values[step.b * row + k], values[step.c * row + k]);
      });
    }
  });
}

/// This is interpret() in ScaledNumber, one pair at a time. It fills only the rows of the results.
template <class Real>
[[gnu::noinline]] void interpret_scaled(const FormulaProgram& program, const FormulaBatch<Real>& batch,
                                        Real* values) {
  constexpr size_t row = FormulaBatch<Real>::capacity;
  for (int32_t k = 0; k < batch.size; ++k) {
    const FormulaValue value = scaled_value_of<Real>(program, batch.pairs[k]->potential.constants, values[k]);
    values[program.energy * row + k] = static_cast<Real>(value.energy);
    values[program.force_over_r * row + k] = static_cast<Real>(value.force_over_r);
  }
}

template <bool Mixture, bool WithEnergyVirial, class Entry, class Real>
PairSum<Real> sum_list(const FormulaPass<Real>& pass, const OwnList<Entry, Real>& list,
                       std::vector<Real>& values) {
  const FormulaProgram& program = *pass.program;
  constexpr size_t row = FormulaBatch<Real>::capacity;
  values.resize(program.instructions.size() * row);
  PairSum<Real> sum;
  FormulaBatch<Real> batch;
  for (int32_t k = 0; k < list.count;) {
    for (batch.size = 0; k < list.count && batch.size < batch.capacity; ++k) {
      const ListEntry<Real> entry = list[k];
      batch.d[batch.size] = entry.d;
      batch.pairs[batch.size] = pass.coefficients + entry.own.type * pass.types + entry.other.type;
      values[batch.size] = entry.r2;
      batch.size += entry.r2 < batch.pairs[batch.size]->cutoff2 ? 1 : 0;
    }
    program.is_scaled ? interpret_scaled(program, batch, values.data())
                      : interpret(program, batch, values.data());
    for (int32_t pair = 0; pair < batch.size; ++pair) {
      sum.template add<WithEnergyVirial>(batch.d[pair],
                                         {values[program.energy * row + pair] - batch.pairs[pair]->shift,
                                          values[program.force_over_r * row + pair]});
    }
  }
  return sum;
}

/// Only the vectorised loops gain from a version for a single type.
template <class Pass, class Real = typename Pass::Real>
constexpr bool gains_from_one_type =
    std::is_same_v<Pass, LennardJonesPass<Real>> || std::is_same_v<Pass, EamDensityPass<Real>> ||
    std::is_same_v<Pass, EamForcePass<Real>>;

template <class Entry, bool Mixture, bool WithEnergyVirial, class Pass>
void sweep_tiles(int threads, const Pass& pass) {
  using Real = typename Pass::Real;
  const TileTables& tables = pass.tables;
  const size_t room = tables.capacity.staged_per_tile;
  std::vector<PackedPosition<Real>> staging(room * threads);
  std::vector<std::vector<Real>> scratch(threads);
  run_tasks(threads, tables.census->tiles, [&](int32_t index, int thread) {
    if (!tables.sweeps(index)) return;
    const Tile tile = tables.tile(index);
    PackedPosition<Real>* staged = &staging[room * thread];
    stage_halo(tables, tile, pass.packed_positions,
               [&](int32_t slot, const PackedPosition<Real>& packed) { staged[slot] = packed; });
    const Real unit = PackedPosition<Real>::unit(tables.grids[tile.replica]);
    for (int32_t local = 0; local < tile.owned; ++local) {
      const int32_t i = tile.first + local;
      const OwnList<Entry, Real> list{i,
                                      tables.neighbor_counts[i],
                                      pass.packed_positions[i],
                                      unit,
                                      staged,
                                      tables.chunks<Entry>() + tile.chunk_at(local, 0),
                                      static_cast<size_t>(tile.owned)};
      pass.template deliver<WithEnergyVirial>(
          i, tile.replica, sum_list<Mixture, WithEnergyVirial>(pass, list, scratch[thread]), unit);
    }
  });
}

}  // namespace

void pair_forces(int threads, const AnyPairPass& pass) {
  std::visit(
      [&]<class Pass>(const Pass& typed) {
        with_loop_for(typed, [&](auto entry, auto mixture, auto with_energy_virial) {
          sweep_tiles<decltype(entry), !gains_from_one_type<Pass> || decltype(mixture)::value,
                      decltype(with_energy_virial)::value>(threads, typed);
        });
      },
      pass);
}

}  // namespace mote::cpu
