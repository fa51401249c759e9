#include "kernels/cpu/short_range/sweeps.hpp"
#include "kernels/formula/formula_pass.hpp"
#include "kernels/formula/program.hpp"

namespace mote::cpu {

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

}  // namespace mote::cpu

#include "kernels/formula/sweeps.inc"
