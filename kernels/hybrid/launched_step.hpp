// The parts of a step as operations, for a system that one team would take too long over.
#pragma once

#include "kernels/hybrid/massive_step.hpp"

namespace mote {

struct KickByAddedForces {
  using Rule = Summed;
  HybridSystem system;
  bool closes = false;

  MOTE_HOST_DEVICE Totals operator()(int32_t slot) const {
    const Vec3d reaction = kick_slot_by_added_forces(system, slot, closes);
    return {reaction.x, reaction.y, reaction.z};
  }
};

struct KickStarByAddedForces {
  HybridSystem system;
  const Totals* sum = nullptr;
  bool closes = false;

  MOTE_HOST_DEVICE void operator()(int32_t /*index*/) const {
    kick_star_by_added_forces(system, {(*sum)[0], (*sum)[1], (*sum)[2]}, closes);
  }
};

/// It also empties the search's cells.
struct OpenHybridStep {
  HybridSystem system;
  std::span<int32_t> cells;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    open_step(system, slot);
    for (size_t cell = slot; cell < cells.size(); cell += system.massive) cells[cell] = 0;
  }
};

struct MeetSources {
  HybridSystem system;
  int32_t first = 0;

  MOTE_HOST_DEVICE void operator()(int32_t index) const { meet_sources(system, first + index); }
};

/// Lists the root of each group but the star's.
struct ListGroups {
  HybridSystem system;
  int32_t* roots = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    if (const int32_t root = enlist(system, slot); root > 0)
      roots[atomic_fetch_add(system.status->groups, 1)] = root;
  }
};

/// Each segment gives one part of StepSums.
struct SumStepBodies {
  using Rule = Summed;
  HybridSystem system;
  bool has_drifted = false;

  MOTE_HOST_DEVICE Totals operator()(int32_t index) const {
    const int part = index / system.massive;
    const int32_t slot = index - part * system.massive;
    StepSums sums;
    add_to_sums(system, slot, has_drifted ? system.bodies[slot] : system.notes[slot].kicked, sums);
    return sums.part(part);
  }
};

struct DriftStarGroup {
  HybridSystem system;
  const Totals* sums = nullptr;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    drift_star_group(system, BlockTeam(thread), StepSums::from(sums));
  }
};

struct DriftAlone {
  HybridSystem system;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const { drift_alone(system, slot); }
};

/// The first `blocks` teams are whole blocks, and take the larger groups. Small teams follow, for the pairs.
struct DriftGroups {
  HybridSystem system;
  const int32_t* roots = nullptr;
  int32_t blocks = 0, small_teams = 0;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    if (thread < blocks * BlockTeam::size) return take(BlockTeam(thread), blocks, false);
    take(GroupTeam(thread - blocks * BlockTeam::size), small_teams, true);
  }

  template <class Team>
  MOTE_HOST_DEVICE void take(const Team& team, int32_t teams, bool takes_pairs) const {
    // Teams of one warp hold each other up, so the first groups go to different warps.
    constexpr int32_t per_block = BlockTeam::size / Team::size;
    const int32_t first = team.index % per_block * (teams / per_block) + team.index / per_block;
    for (int32_t place = first; place < system.status->groups; place += teams) {
      if ((system.notes[roots[place]].others == 1) == takes_pairs) drift_group(system, team, roots[place]);
    }
  }
};

/// It also copies the sources for the sum over their pairs, if there is one. The star has no mass there.
struct LandBodies {
  HybridSystem system;
  const Totals* sums = nullptr;  ///< Null at the stage's start.
  ParticleView paired;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    if (sums != nullptr) land(system, slot, StepSums::from(sums));
    if (slot >= paired.count()) return;
    paired.position.store(slot,
                          slot == 0 || system.bodies[slot].mass == 0 ? Vec3d{} : system.bodies[slot].at);
    paired.mass[slot] = slot == 0 ? 0 : system.bodies[slot].mass;
  }
};

/// A team takes each source, and leaves the result as its acceleration.
struct SumPullOfSmall {
  HybridSystem system;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const BlockTeam team(thread);
    const int32_t slot = team.index + 1;
    const Vec3d pull = team.sum(pull_of_small(system, slot, team.first(), BlockTeam::size));
    if (team.leads()) system.acceleration[slot] = pull;
  }
};

struct CloseHybridStep {
  HybridSystem system;
  ParticleView paired;
  bool kicks = true;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    if (slot == 0 || system.bodies[slot].mass == 0) return;
    Vec3d pull = slot < paired.count() ? paired.acceleration.load(slot)
                                       : pull_of_sources_now(system, slot, system.bodies[slot].at);
    if (slot < system.sources && system.sources < system.massive) pull += system.acceleration[slot];
    close_step(system, slot, pull, kicks);
  }
};

struct FinishHybridStep {
  AbortFlag abort_flag;
  HybridSystem system;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const BlockTeam team(thread);
    if (!finish_step(system, team) && team.leads()) abort_flag.halt(Halt::goal);
  }
};

/// Writes the living bodies to the engine's particles.
struct PresentHybrid {
  const Sphere* bodies = nullptr;
  const int32_t* star_of_slot = nullptr;
  const int32_t* particle_of_slot = nullptr;
  ParticleView particles;

  MOTE_HOST_DEVICE void operator()(int32_t slot) const {
    const Sphere& body = bodies[slot];
    if (HybridSystem::is_gone(body)) return;
    const int32_t star = star_of_slot[slot];
    particles.position.store(particle_of_slot[slot], star == slot ? body.at : bodies[star].at + body.at);
    particles.velocity.store(particle_of_slot[slot], body.velocity);
  }
};

}  // namespace mote
