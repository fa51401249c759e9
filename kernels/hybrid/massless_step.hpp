// A massless body takes its whole step after the bodies with mass have taken theirs. If it meets some, it
// follows its own copy of their groups, so it changes none of their bits and holds up no other body.
#pragma once

#include "kernels/hybrid/massive_step.hpp"

namespace mote {

template <bool WithAdded>
class MasslessStep {
 public:
  MOTE_HOST_DEVICE MasslessStep(const HybridSystem& system, int32_t slot)
      : system_(system),
        frame_(system.status->frame),
        slot_(slot),
        body_(system.bodies[slot]),
        from_(body_.at) {}

  /// Returns false, having changed nothing, if the body needs take_in_group().
  MOTE_HOST_DEVICE bool take_alone() {
    if (HybridSystem::is_gone(body_)) return true;
    open();
    // The first loop has no branch, so its loads overlap.
    bool may_meet = false;
    for (int32_t other = 1; other < system_.sources; ++other)
      may_meet |= system_.notes[other].forecast.may_meet(forecast_);
    MOTE_ROLLED
    for (int32_t other = 1; may_meet && other < system_.sources; ++other) {
      if (meets_source(other)) return false;
    }
    const bool is_near = forecast_.is_near_star;
    Vec3d velocity =
        body_.velocity - (is_near ? frame_.star_before.velocity + frame_.star_kick_before : frame_.drift);
    if (is_near && (system_.notes[0].others > 0 || may_reach_star(velocity))) return false;
    if (!is_near) body_.at += frame_.first_jump;
    kepler_drift(frame_.gm, system_.status->dt, body_.at, velocity);
    body_.velocity = velocity;
    close(is_near);
    return true;
  }

  MOTE_HOST_DEVICE void take_in_group(const GroupTeam& team) {
    open();

    int32_t first_met = system_.sources;
    int32_t last_met = 0;
    for (int32_t other = 1 + team.first(); other < system_.sources; other += GroupTeam::size) {
      if (!meets_source(other)) continue;
      first_met = first_met < other ? first_met : other;
      last_met = other;
    }
    first_met = team.smallest(first_met);
    last_met = -team.smallest(-last_met);
    const auto for_each_root = [&](const auto& visit) {
      MOTE_ROLLED
      for (int32_t other = first_met; other <= last_met; ++other) {
        if (other == first_met || meets_source(other)) visit(system_.root_of(other));
      }
    };
    // A moon must drift as its planet does, wherever its own orbit about the star would take it.
    for (int32_t other = first_met; other <= last_met && forecast_.is_near_star; ++other)
      forecast_.is_near_star = !is_moon_of(other);
    int32_t most = forecast_.is_near_star ? 2 + system_.notes[0].others : 1;
    for_each_root([&](int32_t root) { most += most > system_.massive ? 0 : 1 + system_.notes[root].others; });
    PairRoom own;  // NOLINT(cppcoreguidelines-pro-type-member-init): it is scratch space.
    PoolBlock* const room =
        room_for_group(system_, team, most > system_.massive ? system_.massive + 1 : most, slot_, own);
    if (room == nullptr) return;
    EncounterMember* const members = Group::in(room, 1).members;
    int32_t size = 1;
    bool has_star = false;
    if (team.leads()) {
      members[0].listed = slot_;
      const auto add = [&](int32_t root) {
        bool is_new = true;
        for (int32_t k = 1; k < size; ++k) is_new &= members[k].listed != root;
        if (is_new) size = list_members(system_, root, members, size);
        has_star |= root == 0;
      };
      if (forecast_.is_near_star) add(0);
      for_each_root(add);
    }
    const Group group = Group::in(room, team.of_leader(size));
    has_star = team.any(has_star);
    solve_group(system_, team, group, load_members(system_, team, group, has_star, body_),
                Forecast(forecast_));
    if (team.leads()) finish_in_group(group, has_star);
    team.wait();
  }

 private:
  MOTE_HOST_DEVICE bool meets_source(int32_t other) const {
    return system_.notes[other].forecast.meets(forecast_) && system_.notes[other].kicked.mass > 0;
  }

  MOTE_HOST_DEVICE bool is_moon_of(int32_t other) const {
    const Sphere& own = system_.bodies[slot_];
    const Sphere& planet = system_.notes[other].kicked;
    return meets_source(other) && norm2(own.velocity - planet.velocity) * norm(own.at - planet.at) <
                                      2 * system_.rules.constant * planet.mass;
  }

  MOTE_HOST_DEVICE bool may_reach_star(Vec3d velocity) const {
    const HybridRules& rules = system_.rules;
    const double contact = rules.merges ? frame_.star_before.radius + body_.radius : 0;
    const double reach = std::fmax(contact, std::fmax(rules.logged_distance, rules.until_encounter));
    return reach > 0 && pericentre_within(reach, frame_.gm, body_.at, velocity);
  }

  MOTE_HOST_DEVICE void open() {
    if constexpr (WithAdded) kick_by_added_forces(system_, slot_, body_, frame_.star_before, false);
    forecast_ = forecast_of(system_, body_, 0, frame_.star_before);
    if (WithAdded && forecast_.is_unresolved) system_.halt(HybridStatus::unresolved, slot_);
    const Vec3d pull = system_.pull_of_sources(
        slot_, body_.at, [&](int32_t other) -> const Sphere& { return system_.notes[other].kicked; });
    body_.velocity = scale_add(system_.status->dt / 2, pull, body_.velocity);
  }

  /// The solver has taken back kicks from its copies, whose places differ a little from those of the true
  /// bodies. Close to a planet, that would leave part of a huge kick. So the body keeps its place relative to
  /// the copy that pulls it hardest.
  MOTE_HOST_DEVICE void finish_in_group(const Group& group, bool has_star) {
    const int32_t last = group.size - 1;
    body_ = has_star ? relative_to_star(group, last) : group.members[last].body;
    if (HybridSystem::is_gone(body_)) {
      system_.bodies[slot_] = body_;
      return;
    }
    Vec3d at = body_.at + (has_star ? Vec3d{} : frame_.last_jump);
    double hardest = system_.bodies[0].mass / norm2(at);
    for (int32_t k = has_star ? 1 : 0; k < last; ++k) {
      const Vec3d apart = group.members[last].body.at - group.members[k].body.at;
      const Sphere& original = system_.bodies[group.members[k].slot];
      if (original.mass <= hardest * norm2(apart) || original.mass != group.members[k].body.mass) continue;
      hardest = original.mass / norm2(apart);
      at = original.at + apart;
    }
    body_.at = at;
    close(has_star, false);
  }

  MOTE_HOST_DEVICE void close(bool is_with_star, bool jumps = true) {
    if (jumps && !is_with_star) body_.at += frame_.last_jump;
    body_.velocity += is_with_star ? frame_.star_after.velocity - frame_.star_kick_after : frame_.drift;
    body_.velocity =
        scale_add(system_.status->dt / 2, pull_of_sources_now(system_, slot_, body_.at), body_.velocity);
    if constexpr (WithAdded) kick_by_added_forces(system_, slot_, body_, frame_.star_after, true);
    check_body(system_, slot_, body_, from_);
    if (is_to_remove(system_, slot_, body_.at)) {
      system_.report({.kind = BodyEvent::Kind::escape,
                      .time = system_.status->dt,
                      .position = frame_.star_after.at + body_.at,
                      .velocity = body_.velocity},
                     slot_, slot_);
      HybridSystem::take_out(body_);
    }
    system_.bodies[slot_] = body_;
  }

  const HybridSystem& system_;
  const StepFrame& frame_;
  int32_t slot_;
  Sphere body_;
  Vec3d from_;
  Forecast forecast_;
};

template <bool WithAdded>
struct StepMassless {
  HybridSystem system;
  int32_t* waiting = nullptr;
  int32_t part = 0, first_slot = 0;

  MOTE_HOST_DEVICE void operator()(int32_t index) const {
    const int32_t slot = first_slot + index;
    if (!MasslessStep<WithAdded>(system, slot).take_alone())
      waiting[atomic_fetch_add(system.status->waiting[part], 1)] = slot;
  }
};

template <bool WithAdded>
struct StepMasslessInGroups {
  HybridSystem system;
  const int32_t* waiting = nullptr;
  int32_t part = 0, teams = 0;

  MOTE_HOST_DEVICE void operator()(int32_t thread) const {
    const GroupTeam team(thread);
    for (int32_t place = team.index; place < system.status->waiting[part]; place += teams)
      MasslessStep<WithAdded>(system, waiting[place]).take_in_group(team);
  }
};

}  // namespace mote
