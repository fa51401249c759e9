// These are the CPU's counterparts of the tuned GPU kernels.
#pragma once

#include "kernels/core/device.hpp"

namespace mote::cpu {

std::unique_ptr<Transform> plan_transform(int threads, const TransformJob& job);
void sort(int threads, const SortJob& job);
void build_lists(int threads, AbortFlag abort_flag, const ListBuild& build);
void direct_gravity(int threads, const AnyGravityPass& pass);
void one_sided_sum(int threads, const OneSidedSum& query);
void run_fmm(int threads, int32_t count, const FmmOp& op);
void advance_orbits(int threads, const OrbitPass& pass);

}  // namespace mote::cpu
