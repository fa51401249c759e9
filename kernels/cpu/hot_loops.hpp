// The CPU's counterparts of the tuned GPU kernels.
#pragma once

#include "kernels/core/device.hpp"

namespace mote::cpu {

void apply_force(int threads, int32_t count, const ForceOp& op);
void apply_step(int threads, int32_t count, const StepOp& op);
void apply_to_clusters(int threads, int32_t count, const ClusterOp& op);
void apply_to_charges(int threads, int32_t count, const ChargeOp& op);
Totals sum_modes(int threads, int32_t first, int32_t length, const ModeSum& op);
std::unique_ptr<Transform> plan_transform(int threads, const TransformJob& job);
void sort(int threads, const SortJob& job);
void build_lists(int threads, Gate gate, const ListBuild& build);
void pair_forces(int threads, const AnyPairPass& pass);
void direct_gravity(int threads, const AnyGravityPass& pass);
void answer_gravity_query(int threads, const GravityQuery& query);
void run_fmm(int threads, int32_t count, const FmmOp& op);
void advance_orbits(int threads, const OrbitPass& pass);
void observe(int threads, int32_t count, const ObserveOp& op);
Totals observe_totals(int threads, int32_t count, const ObserveReduction& op);

}  // namespace mote::cpu
