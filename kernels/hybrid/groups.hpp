// Gathers a group's members for the solver, and puts its results back.
#pragma once

#include "kernels/hybrid/group_solver.hpp"

namespace mote {

using PairRoom = std::array<PoolBlock, Group::blocks_for(2)>;

/// Returns scratch space for a group, or null after halting the step. A pair has the team's own.
template <class Team>
MOTE_HOST_DEVICE PoolBlock* room_for_group(const HybridSystem& system, const Team& team, int32_t size,
                                           int32_t culprit, PairRoom& own) {
  if (size <= 2) return Team::shared(own).data();
  // One team takes the groups of a small system in turn.
  if (system.count <= HybridSystem::most_for_a_team) return system.pool.data();
  if (size > Group::most_members) {
    system.halt(HybridStatus::crowded, culprit);
    return nullptr;
  }
  const int32_t blocks = Group::blocks_for(size);
  const int32_t first = team.of_leader(team.leads() ? atomic_fetch_add(system.status->pool_used, blocks) : 0);
  if (static_cast<size_t>(first) + blocks <= system.pool.size()) return &system.pool[first];
  atomic_max(system.status->most_pool_wanted, first + blocks);
  system.halt(HybridStatus::overflow);
  return nullptr;
}

/// Adds the slots of the group with this root to a list, and returns the list's new length.
MOTE_HOST_DEVICE int32_t list_members(const HybridSystem& system, int32_t root, EncounterMember* members,
                                      int32_t count) {
  members[count++].listed = root;
  for (int32_t slot = system.notes[root].first_other; slot >= 0; slot = system.notes[slot].next_other)
    members[count++].listed = slot;
  return count;
}

/// Puts the listed slots in order, with each one's body in the group's coordinates. The list's own order
/// depends on how the threads ran. Returns where those coordinates stand.
template <class Team>
MOTE_HOST_DEVICE GroupOrigin load_members(const HybridSystem& system, const Team& team, const Group& group,
                                          bool has_star, const Sphere& massless) {
  const StepFrame& frame = system.status->frame;
  const Vec3d jump = has_star ? Vec3d{} : frame.first_jump;
  team.wait();
  for (int32_t k = team.first(); k < group.size; k += Team::size) {
    const int32_t slot = group.members[k].listed;
    int32_t rank = 0;
    for (int32_t other = 0; other < group.size; ++other) rank += group.members[other].listed < slot ? 1 : 0;
    Sphere body = slot >= system.massive ? massless : system.notes[slot].kicked;
    if (slot == 0) body = {{}, body.velocity + frame.star_kick_before, body.mass, body.radius};
    group.members[rank].slot = slot;
    group.members[rank].body = {body.at + jump, body.velocity - frame.drift, body.mass, body.radius};
  }
  team.wait();
  return {has_star ? 0 : frame.gm, frame.star_before.at - jump, frame.drift};
}

/// The star's group ends with positions and velocities relative to the star.
MOTE_HOST_DEVICE Sphere relative_to_star(const Group& group, int32_t k) {
  const Sphere& own = group.members[k].body;
  const Sphere& star = group.members[0].body;
  return {own.at - star.at, own.velocity - star.velocity, own.mass, own.radius};
}

/// Drifts the group with this root. It leaves their velocities relative to the centre of mass or, in the
/// star's group, to the star. Returns this thread's share of their first moment.
template <class Team>
MOTE_HOST_DEVICE Vec3d drift_group(const HybridSystem& system, const Team& team, int32_t root) {
  PairRoom own;  // NOLINT(cppcoreguidelines-pro-type-member-init): it is scratch space.
  const int32_t size = system.notes[root].others + 1;
  PoolBlock* const room = room_for_group(system, team, size, root, own);
  if (room == nullptr) return {};
  const Group group = Group::in(room, size);
  if (team.leads()) list_members(system, root, group.members, 0);
  solve_group(system, team, group, load_members(system, team, group, root == 0, {}),
              system.notes[0].forecast);
  Vec3d moment;
  for (int32_t k = team.first(); k < size; k += Team::size) {
    const int32_t slot = group.members[k].slot;
    const Sphere body = root == 0 ? relative_to_star(group, k) : group.members[k].body;
    if (slot > 0 && body.mass != system.bodies[slot].mass)
      system.hill[slot] = HybridSystem::hill_of(body.mass, system.notes[0].kicked.mass);
    system.bodies[slot] = body;
    moment = scale_add(body.mass, body.at, moment);
  }
  team.wait();
  return moment;
}

}  // namespace mote
