// The CPU's counterparts of the tuned GPU kernels.
#pragma once

#include "kernels/core/device.hpp"

namespace mote::cpu {

void build_lists(int threads, Gate gate, const ListBuild& build);
void pair_forces(int threads, const AnyPairPass& pass);
void direct_gravity(int threads, const AnyGravityPass& pass);
void answer_gravity_query(int threads, const GravityQuery& query);
void run_fmm(int threads, int32_t count, const FmmOp& op);
void observe(int threads, int32_t count, const ObserveOp& op);
Totals observe_totals(int threads, int32_t count, const ObserveReduction& op);

}  // namespace mote::cpu
