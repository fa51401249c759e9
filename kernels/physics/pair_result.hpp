#pragma once

namespace mote {

/// What a pair potential returns. The force on i is force_over_r * (r_i - r_j).
template <class Real>
struct PairResult {
  Real energy;
  Real force_over_r;
};

/// A potential as applied between two types: zero beyond the cutoff, and lowered by `shift` inside it.
template <class Potential, class Real>
struct alignas(16) Truncated {
  Potential potential;
  Real cutoff2;
  Real shift;
};

}  // namespace mote
