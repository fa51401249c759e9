// Follows a group through one step, by extrapolating leapfrog to a step of zero (Gragg 1965; Bulirsch & Stoer
// 1966). Column c divides a substep into c + 1 parts. The columns are independent, so a GPU's team runs all
// eight at once, and a CPU's thread adds one at a time until the result holds.
#pragma once

#include "kernels/gravity/softening.hpp"
#include "kernels/hybrid/hybrid_system.hpp"
#include "kernels/math/extrapolation.hpp"

namespace mote {

using GroupTeam = LaneTeam<8>;

/// What the forces add, within a substep, to straight motion.
struct Deflection {
  Vec3d offset, kick;
};

struct alignas(16) EncounterMember {
  Sphere body;
  Vec3d lost;  ///< What rounding has left out of the position, which a very close pair needs.
  int32_t slot = 0;
  int32_t listed = 0;  ///< A slot of the group, before they are put in order.
  int32_t touched =
      -1;  ///< The member that it has hit, or -1. Once it is absorbed, -2 less the member that has it.
  Deflection result;
};

/// A group's scratch space. Its members are in the order of their slots.
struct Group {
  static constexpr int columns = 8;
  /// In a larger group, only the pairs that meet are solved exactly, and each member has a row of bits for
  /// them.
  static constexpr int32_t most_with_all_pairs = 8;
  static constexpr int32_t most_members = 16384;

  int32_t size = 0;
  EncounterMember* members = nullptr;
  Deflection* deflections = nullptr;
  uint32_t* pairs = nullptr;

  MOTE_HOST_DEVICE static constexpr int32_t words_for(int32_t size) {
    return size > most_with_all_pairs ? divide_up(size, 32) : 0;
  }
  MOTE_HOST_DEVICE static constexpr int32_t blocks_for(int32_t size) {
    const size_t each =
        sizeof(EncounterMember) + columns * sizeof(Deflection) + sizeof(uint32_t) * words_for(size);
    return static_cast<int32_t>(divide_up(each * size, sizeof(PoolBlock)));
  }
  MOTE_HOST_DEVICE static Group in(PoolBlock* blocks, int32_t size) {
    auto* const members = reinterpret_cast<EncounterMember*>(blocks);
    auto* const deflections = reinterpret_cast<Deflection*>(members + size);
    return {size, members, deflections,
            reinterpret_cast<uint32_t*>(deflections + static_cast<size_t>(columns) * size)};
  }

  MOTE_HOST_DEVICE uint32_t* row(int32_t member) const {
    return pairs + static_cast<size_t>(member) * words_for(size);
  }
  MOTE_HOST_DEVICE Deflection* column(int32_t index) const {
    return deflections + static_cast<size_t>(index) * size;
  }
};

/// Where a group's coordinates stand.
struct GroupOrigin {
  double gm = 0;  ///< Of the fixed centre. It is zero if the star is the group's first member.
  Vec3d origin, velocity;
};

template <class Team>
class GroupSolver {
 public:
  /// With a massless member, which is then the last, the others are copies. Only its own events are reported.
  MOTE_HOST_DEVICE GroupSolver(const HybridSystem& system, const Team& team, const Group& group,
                               const GroupOrigin& frame)
      : system_(system), team_(team), group_(group), members_(group.members), frame_(frame) {}

  /// Each member must have its body and its slot. The forecast is that of any massless one.
  MOTE_HOST_DEVICE void solve(const Forecast& massless) {
    choose_pairs(massless);
    take_back_kicks();
    const double dt = system_.status->dt;
    double caution = 0.5;
    MOTE_ROLLED
    for (double left = dt; left > 0;) {
      const double allowed = caution * shortest_time_scale();
      const double length = allowed >= left ? left : 2 * allowed > left ? left / 2 : allowed;
      if (!(length > 1e-25 * dt)) return system_.halt(HybridStatus::blow_up, members_[group_.size - 1].slot);
      if (!converges(length)) {
        caution *= 0.5 * length / allowed;
        continue;
      }
      caution = std::fmin(1.2 * caution, 0.5);
      finish_substep(dt - left, length);
      left -= length;
    }
    take_back_kicks();
  }

 private:
  template <class Work>
  MOTE_HOST_DEVICE void for_each_member(const Work& work) const {
    MOTE_ROLLED
    for (int32_t k = team_.first(); k < group_.size; k += Team::size) work(k);
  }

  MOTE_HOST_DEVICE bool interact(int32_t one, int32_t other) const {
    return one != other && (members_[one].slot < system_.sources || members_[other].slot < system_.sources);
  }

  /// Visits the living members that the kth pulls or is pulled by.
  template <class Visit>
  MOTE_HOST_DEVICE void for_each_partner(int32_t k, const Visit& visit) const {
    const int32_t words = Group::words_for(group_.size);
    int32_t word = 0;
    uint32_t bits = words == 0 ? (1U << group_.size) - 1 : group_.row(k)[0];
    MOTE_ROLLED
    while (true) {
      while (bits == 0 && ++word < words) bits = group_.row(k)[word];
      if (bits == 0) return;
      const int32_t other = 32 * word + 63 - leading_zeros(bits & -bits);
      bits &= bits - 1;
      if (interact(k, other) && !HybridSystem::is_gone(members_[other].body)) visit(other);
    }
  }

  MOTE_HOST_DEVICE void choose_pairs(const Forecast& massless) const {
    const auto forecast_of = [&](int32_t k) {
      return members_[k].slot < system_.massive ? system_.notes[members_[k].slot].forecast : massless;
    };
    for_each_member([&](int32_t k) {
      members_[k].lost = {};
      members_[k].touched = -1;
      if (Group::words_for(group_.size) == 0) return;
      const Forecast own = forecast_of(k);
      for (int32_t word = 0; word < Group::words_for(group_.size); ++word) {
        uint32_t bits = 0;
        MOTE_ROLLED
        for (int32_t other = 32 * word; other < 32 * word + 32 && other < group_.size; ++other) {
          const Forecast seen = forecast_of(other);
          const bool has_star = members_[k].slot == 0 || members_[other].slot == 0;
          const bool meet = has_star || (own.is_near_star && seen.is_near_star) ||
                            (k < other ? own.meets(seen) : seen.meets(own));
          bits |= meet ? 1U << other % 32 : 0;
        }
        group_.row(k)[word] = bits;
      }
    });
    team_.wait();
  }

  /// The half kicks at both ends of the step include the pairs of the group, but not the star.
  MOTE_HOST_DEVICE void take_back_kicks() const {
    for_each_member([&](int32_t k) {
      Sphere& own = members_[k].body;
      if (members_[k].slot == 0 || HybridSystem::is_gone(own)) return;
      Vec3d sum;
      for_each_partner(k, [&](int32_t other) {
        if (members_[other].slot == 0 || members_[other].body.mass == 0) return;
        const bool are_sources = members_[k].slot < system_.sources && members_[other].slot < system_.sources;
        const Softening<double> softening{0, are_sources ? system_.rules.spline_radius : 0};
        const Vec3d apart = members_[other].body.at - own.at;
        sum = scale_add(members_[other].body.mass * softening.field(norm2(apart)).pull, apart, sum);
      });
      own.velocity = scale_add(-system_.rules.constant * system_.status->dt / 2, sum, own.velocity);
    });
    team_.wait();
  }

  MOTE_HOST_DEVICE double shortest_time_scale() const {
    double fastest2 = 0;
    const auto take = [&](Vec3d apart, Vec3d closing, double gm) {
      const double inverse = reciprocal_sqrt(norm2(apart));
      const double rate2 = (norm2(closing) + 2 * gm * inverse) * inverse * inverse;
      fastest2 = rate2 <= fastest2 ? fastest2 : std::isnan(rate2) ? HUGE_VAL : rate2;
    };
    for_each_member([&](int32_t k) {
      const EncounterMember& own = members_[k];
      if (HybridSystem::is_gone(own.body)) return;
      if (frame_.gm > 0) take(own.body.at, own.body.velocity, frame_.gm);
      for_each_partner(k, [&](int32_t other) {
        const EncounterMember& seen = members_[other];
        if (other > k) return;
        take(seen.body.at - own.body.at + (seen.lost - own.lost), seen.body.velocity - own.body.velocity,
             system_.rules.constant * (own.body.mass + seen.body.mass));
      });
    });
    return reciprocal_sqrt(-team_.smallest(-fastest2));
  }

  MOTE_HOST_DEVICE static Vec3d pull(Vec3d apart, double gm, Vec3d sum) {
    const double inverse = quick_reciprocal_sqrt(norm2(apart));
    return scale_add(gm * inverse * (inverse * inverse), apart, sum);
  }

  MOTE_HOST_DEVICE Vec3d acceleration_of(int32_t k, const Deflection* column, double time) const {
    const Sphere& own = members_[k].body;
    const Vec3d offset = column[k].offset;

    Vec3d sum =
        frame_.gm > 0 ? pull(scale_add(time, own.velocity, own.at) + offset, -frame_.gm, {}) : Vec3d{};
    for_each_partner(k, [&](int32_t other) {
      const Sphere& seen = members_[other].body;
      if (seen.mass == 0) return;
      sum = pull(
          scale_add(time, seen.velocity - own.velocity, seen.at - own.at) + (column[other].offset - offset),
          system_.rules.constant * seen.mass, sum);
    });
    return sum;
  }

  /// Most groups are pairs, whose whole column fits in registers.
  MOTE_HOST_DEVICE void run_column_of_pair(int32_t column, double length) const {
    const std::array<Sphere, 2> pair{members_[0].body, members_[1].body};
    std::array<Deflection, 2> bent{Deflection{members_[0].lost}, Deflection{members_[1].lost}};
    const double h = length / (column + 1);
    const double constant = system_.rules.constant;
    MOTE_ROLLED
    for (int32_t part = 0; part <= column; ++part) {
      const double time = (part + 0.5) * h;
      const Vec3d apart = scale_add(time, pair[1].velocity - pair[0].velocity, pair[1].at - pair[0].at) +
                          (bent[1].offset - bent[0].offset);
      const Vec3d mutual = pull(apart, constant * h, {});
      MOTE_UNROLL
      for (int k = 0; k < 2; ++k) {
        Vec3d kick = scale_add(k == 0 ? pair[1].mass : -pair[0].mass, mutual, bent[k].kick);
        if (frame_.gm > 0)
          kick = pull(scale_add(time, pair[k].velocity, pair[k].at) + bent[k].offset, -frame_.gm * h, kick);
        bent[k] = {scale_add(part == column ? h / 2 : h, kick, bent[k].offset), kick};
      }
    }
    for (int k = 0; k < 2; ++k) group_.column(column)[k] = bent[k];
  }

  /// Runs the columns from `first` up to `end`.
  MOTE_HOST_DEVICE void run_columns(int32_t first, int32_t end, double length) const {
    if (group_.size != 2 || HybridSystem::is_gone(members_[0].body) ||
        HybridSystem::is_gone(members_[1].body))
      return run_columns_of_many(first, end, length);
    for (int32_t column = first + team_.first(); column < end; column += Team::size)
      run_column_of_pair(column, length);
    team_.wait();
  }

  MOTE_HOST_DEVICE void run_columns_of_many(int32_t first, int32_t end, double length) const {
    // A GPU's thread keeps to one column.
    const auto for_each_item = [&](int32_t part, const auto& work) {
      if constexpr (Team::size == 1) {
        for (int32_t column = first > part ? first : part; column < end; ++column) {
          for (int32_t k = 0; k < group_.size; ++k) work(column, k);
        }
      } else {
        const int32_t column = team_.member % Group::columns;
        MOTE_ROLLED
        for (int32_t k = team_.member / Group::columns; k < group_.size && column >= part;
             k += Team::size / Group::columns)
          work(column, k);
        team_.wait();
      }
    };
    const auto share_of = [&, own = length / (team_.member % Group::columns + 1)](int32_t column) {
      return Team::size == 1 ? length / (column + 1) : own;
    };
    for_each_item(0, [&](int32_t column, int32_t k) { group_.column(column)[k] = {members_[k].lost, {}}; });
    MOTE_ROLLED
    for (int32_t part = 0; part < end; ++part) {
      for_each_item(part, [&](int32_t column, int32_t k) {
        if (HybridSystem::is_gone(members_[k].body)) return;
        const double h = share_of(column);
        Vec3d& kick = group_.column(column)[k].kick;
        kick = scale_add(h, acceleration_of(k, group_.column(column), (part + 0.5) * h), kick);
      });
      for_each_item(part, [&](int32_t column, int32_t k) {
        Deflection& own = group_.column(column)[k];
        own.offset = scale_add(share_of(column) * (part == column ? 0.5 : 1), own.kick, own.offset);
      });
    }
  }

  /// Extrapolates from this many columns, and returns whether that agrees with leaving out the first.
  template <int Columns>
  MOTE_HOST_DEVICE bool extrapolates(double length) const {
    constexpr double tolerance = 1e-11;
    constexpr auto weights = column_weights<Columns>();
    bool is_off = false;
    for_each_member([&](int32_t k) {
      const Deflection last = group_.column(Columns - 1)[k];
      Deflection best;
      Deflection error;
      MOTE_UNROLL
      for (int column = 0; column < Columns - 1; ++column) {
        const Deflection& own = group_.column(column)[k];
        const Deflection gap{own.offset - last.offset, own.kick - last.kick};
        best = {scale_add(weights[column].best, gap.offset, best.offset),
                scale_add(weights[column].best, gap.kick, best.kick)};
        error = {scale_add(weights[column].error, gap.offset, error.offset),
                 scale_add(weights[column].error, gap.kick, error.kick)};
      }
      members_[k].result = {last.offset + best.offset, last.kick + best.kick};
      // Forces may cancel, so the errors are also weighed against the body's speed.
      const double scale2 = norm2(last.kick) + 1e-6 * norm2(members_[k].body.velocity);
      is_off |=
          !(norm2(error.kick) + norm2(error.offset) / (length * length) <= tolerance * tolerance * scale2);
    });
    return !team_.any(is_off);
  }

  template <int Columns = Team::size == 1 ? 4 : Group::columns>
  MOTE_HOST_DEVICE bool converges(double length, int32_t done = 0) const {
    run_columns(done, Columns, length);
    if (extrapolates<Columns>(length)) return true;
    if constexpr (Columns < Group::columns) return converges<Columns + 1>(length, Columns);
    return false;
  }

  MOTE_HOST_DEVICE Path path_of(int32_t k, double length) const {
    const EncounterMember& own = members_[k];
    return {own.body.at, own.body.velocity,
            scale_add(length, own.body.velocity, own.body.at) + own.result.offset,
            own.body.velocity + own.result.kick, length};
  }

  MOTE_HOST_DEVICE void report(BodyEvent event, double time, int32_t one, int32_t other) const {
    const int32_t last = group_.size - 1;
    if (members_[last].slot >= system_.massive && one != last && other != last) return;
    event.time += time;
    event.position += scale_add(event.time, frame_.velocity, frame_.origin);
    event.velocity += frame_.velocity;
    system_.report(event, members_[one].slot, members_[other].slot);
  }

  /// Looks along the substep for the pairs of the kth member with those before it.
  MOTE_HOST_DEVICE void watch_pairs(int32_t k, double time, double length) const {
    const HybridRules& rules = system_.rules;
    const Sphere& body = members_[k].body;
    if (HybridSystem::is_gone(body)) return;
    const Path own = path_of(k, length);
    for_each_partner(k, [&](int32_t other) {
      if (other > k) return;
      const Sphere& seen = members_[other].body;
      const Path relative = path_of(other, length) - own;
      const double contact = rules.merges ? body.radius + seen.radius : 0;
      MOTE_ROLLED
      for (int test = 0; test < 2; ++test) {
        const double distance = test == 0 ? contact : rules.until_encounter;
        if (distance == 0 || !relative.comes_within(distance)) continue;
        if (test == 0) members_[k].touched = other;
        if (test == 1) report({.kind = BodyEvent::Kind::condition}, time, other, k);
      }
      if (rules.logged_distance == 0 || !relative.passes_within(rules.logged_distance)) return;
      const BodyEvent event = encounter_on(own, relative, seen.mass / (body.mass + seen.mass));
      if (event.distance <= rules.logged_distance) report(event, time, other, k);
    });
  }

  MOTE_HOST_DEVICE void merge(int32_t one, int32_t other, double time) const {
    // A member that has been absorbed points to the one that has it.
    while (HybridSystem::is_gone(members_[one].body)) one = -2 - members_[one].touched;
    while (HybridSystem::is_gone(members_[other].body)) other = -2 - members_[other].touched;
    if (one == other) return;
    const int32_t early = one < other ? one : other;
    const int32_t late = one + other - early;
    const int32_t kept =
        members_[early].slot != 0 && members_[late].body.mass > members_[early].body.mass ? late : early;
    const int32_t lost = one + other - kept;
    const BodyEvent event = merger_of(members_[kept].body, members_[lost].body, system_.rules.constant);
    members_[kept].body = members_[lost].body = {event.position, event.velocity, event.mass, event.radius};
    HybridSystem::take_out(members_[lost].body);
    members_[lost].touched = -2 - kept;
    for (int32_t k = 0; k < group_.size && Group::words_for(group_.size) > 0; ++k) {
      if ((group_.row(lost)[k / 32] >> k % 32 & 1) == 0) continue;
      group_.row(kept)[k / 32] |= 1U << k % 32;
      group_.row(k)[kept / 32] |= 1U << kept % 32;
    }
    report(event, time, kept, lost);
  }

  MOTE_HOST_DEVICE void finish_substep(double time, double length) const {
    const HybridRules& rules = system_.rules;
    const bool watches = rules.merges || rules.logged_distance > 0 || rules.until_encounter > 0;
    if (watches) for_each_member([&](int32_t k) { watch_pairs(k, time, length); });
    team_.wait();
    bool has_touched = false;
    for_each_member([&](int32_t k) {
      EncounterMember& own = members_[k];
      if (HybridSystem::is_gone(own.body)) return;
      own.lost = own.result.offset;
      add_compensated(own.body.at, own.lost, own.body.velocity * length);
      own.body.velocity += own.result.kick;
      has_touched |= own.touched >= 0;
    });
    if (!team_.any(has_touched)) return;
    for (int32_t k = 0; k < group_.size && team_.leads(); ++k) {
      const int32_t other = members_[k].touched;
      if (other < 0) continue;
      members_[k].touched = -1;
      merge(k, other, time + length);
    }
    team_.wait();
  }

  const HybridSystem& system_;
  Team team_;
  Group group_;
  EncounterMember* members_;
  GroupOrigin frame_;
};

template <class Team>
MOTE_CALLED_ON_GPU void solve_group(const HybridSystem& system, Team team, Group group, GroupOrigin origin,
                                    const Forecast& massless) {
  GroupSolver<Team>(system, team, group, origin).solve(massless);
}

}  // namespace mote
