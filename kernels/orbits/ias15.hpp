// IAS15 (Rein & Spiegel 2015): Everhart's Gauss-Radau scheme of order 15, with compensated sums and the step
// criterion of Pham, Rein & Spiegel (2024). Over a step, with s from 0 to 1, the acceleration is
// a + b0 s + ... + b6 s^7, or in Newton's form a + g0 s + g1 s (s - h1) + ...
#pragma once

#include <algorithm>
#include <array>

#include "kernels/orbits/thread_group.hpp"

namespace mote {

constexpr int radau_stages = 7;

struct Radau {
  std::array<double, radau_stages + 1> h{};
  std::array<std::array<double, radau_stages>, radau_stages> b_from_g{}, g_from_b{};  ///< [from][to]
  std::array<std::array<double, radau_stages + 1>, radau_stages + 1> gap{};           ///< h[n] - h[k]
};

struct Ias15Settings {
  double step_per_time_scale = 0, longest_step = 0;
};

struct OrbitClock {
  double time = 0, time_lost = 0;
  double dt = 0;  ///< Zero until the start.
  int64_t step = 0;
  bool has_forecast = false;

  MOTE_HOST_DEVICE double time_until(double then) const { return (then - time) - time_lost; }
};

/// The next step depends on nothing but this state.
template <class Coordinates>
struct Orbits {
  static constexpr int arrays = 4 + 2 * radau_stages;

  Coordinates position, velocity, position_lost, velocity_lost;
  std::array<Coordinates, radau_stages> b;
  /// This is the prediction of b, before its correction for the last prediction's error.
  std::array<Coordinates, radau_stages> extrapolated;
  OrbitClock clock;

  /// Calls visit(index, array).
  template <class Visit>
  MOTE_HOST_DEVICE void for_each_array(const Visit& visit) {
    visit(0, position);
    visit(1, velocity);
    visit(2, position_lost);
    visit(3, velocity_lost);
    MOTE_UNROLLED_FOR_LANES
    for (int k = 0; k < radau_stages; ++k) {
      visit(4 + 2 * k, b[k]);
      visit(5 + 2 * k, extrapolated[k]);
    }
  }
};

enum class Ias15Move {
  stepped,
  tried,  ///< Nothing may come between this and the next move.
  landed,
  blew_up
};

template <class ThreadGroup>
class Ias15 {
 public:
  using Coordinates = typename ThreadGroup::Coordinates;

  MOTE_HOST_DEVICE Ias15(ThreadGroup& group, const Radau& radau, Ias15Settings settings)
      : group_(group),
        radau_(radau),
        settings_(settings),
        start_acceleration_(group.zeros()),
        acceleration_(start_acceleration_),
        trial_(acceleration_),
        change_(acceleration_) {
    orbits.for_each_array([&](int /*index*/, Coordinates& values) { values = trial_; });
    g_ = orbits.b;
  }

  /// Guesses the first step. The caller must have set the positions and velocities.
  MOTE_HOST_DEVICE void start(int64_t step, double time) {
    orbits.clock.time = time;
    evaluate(0, orbits.position, acceleration_);
    double extent = 0;
    double hardest = 0;
    for (size_t local = 0; local < group_.owned(); ++local) {
      extent = std::max(extent, norm(vector_in(orbits.position, local)));
      hardest = std::max(hardest, norm(vector_in(acceleration_, local)));
    }
    extent = group_.largest(extent);
    const double guess = 1e-3 * std::sqrt(extent / group_.largest(hardest));
    const bool is_usable = guess > 1e-300 && std::isfinite(guess);
    orbits.clock = {
        .time = time, .dt = std::min(is_usable ? guess : 1e-3, settings_.longest_step), .step = step};
  }

  /// Takes one step, unless that would pass `time`. In that case the keeper must keep() the orbits, and
  /// shorter steps land on that time. The caller then has it take_back() the orbits, unless the stage ends
  /// there.
  template <class Keeper>
  MOTE_HOST_DEVICE Ias15Move move_towards(double time, Keeper& keeper) {
    const double left = orbits.clock.time_until(time);
    const bool may_pass = !is_landing_ && !(orbits.clock.dt < left);
    if (may_pass) keeper.keep(orbits);
    if (is_landing_ && left < orbits.clock.dt) change_step(left);
    const double taken = take_step();
    if (taken == 0) return Ias15Move::blew_up;
    if (is_landing_) {
      is_landing_ = taken != left;
      return is_landing_ ? Ias15Move::tried : Ias15Move::landed;
    }
    if (!may_pass || orbits.clock.time_until(time) > 0) return Ias15Move::stepped;
    keeper.take_back(orbits);
    is_landing_ = true;
    return Ias15Move::tried;
  }

  Orbits<Coordinates> orbits;

 private:
  static constexpr int stages = radau_stages;

  /// Returns a vector's squared time scale, from its first two derivatives.
  MOTE_HOST_DEVICE static double time_scale2(Vec3d value, Vec3d rate, Vec3d bend) {
    return 2 * norm2(value) / (norm2(rate) + std::sqrt(norm2(bend) * norm2(value)));
  }

  MOTE_HOST_DEVICE void change_step(double new_dt) {
    double factor = 1;
    MOTE_UNROLLED_FOR_LANES
    for (int k = 0; k < stages; ++k) {
      factor *= new_dt / orbits.clock.dt;
      for (double& value : orbits.b[k]) value *= factor;
      for (double& value : orbits.extrapolated[k]) value *= factor;
    }
    orbits.clock.dt = new_dt;
  }

  MOTE_HOST_DEVICE static void clear(Coordinates& values) {
    for (double& value : values) value = 0;
  }

  /// Returns the step taken, which is less than was planned if that proved too long, or zero for a blow-up.
  MOTE_HOST_DEVICE double take_step() {
    constexpr double greatest_change = 4;
    OrbitClock& clock = orbits.clock;
    evaluate(0, orbits.position, start_acceleration_);
    const double planned = clock.dt;
    double fitting = 0;
    while (true) {
      converge();
      fitting = fitting_step();
      if (fitting >= clock.dt / greatest_change) break;
      MOTE_UNROLLED_FOR_LANES
      for (int k = 0; k < stages; ++k) {
        if (std::isnan(fitting)) clear(orbits.b[k]);
      }
      change_step(std::isnan(fitting) ? clock.dt / 16 : fitting);
      clock.has_forecast = false;
      if (clock.dt < 1e-20 * planned) return 0;
    }
    // Bodies that fall straight at each other take ever shorter steps, and time stands still.
    if (fitting < 1e-18 * std::abs(clock.time)) return 0;
    const double taken = clock.dt;
    finish_step();
    foresee(std::min(std::min(fitting, greatest_change * taken), settings_.longest_step));
    return taken;
  }

  /// Evaluates the forces at this part of the step.
  MOTE_HOST_DEVICE void evaluate([[maybe_unused]] double s, const Coordinates& position,
                                 Coordinates& acceleration) {
    if constexpr (TakesAddedForces<ThreadGroup>) group_.set_time(orbits.clock.time + s * orbits.clock.dt);
    group_.evaluate(position, acceleration);
    if constexpr (TakesAddedForces<ThreadGroup>) {
      if (!group_.has_added_forces()) return;
      for (size_t i = 0; i < change_.size(); ++i) {
        double sum = 0;
        for (int k = stages - 1; k >= 0; --k) sum = (sum + orbits.b[k][i] / (k + 2)) * s;
        change_[i] = orbits.velocity[i] + (s > 0 ? (sum + start_acceleration_[i]) * s * orbits.clock.dt : 0);
      }
      group_.add_forces(position, change_, acceleration);
    }
  }

  MOTE_HOST_DEVICE void predict(double s) {
    const double t = s * orbits.clock.dt;
    const auto& b = orbits.b;
    std::array<double, stages> weights{};
    MOTE_UNROLLED_FOR_LANES
    for (int k = 0; k < stages; ++k) weights[k] = s * (k + 1) / (k + 3);
    MOTE_OVER_COORDINATES
    for (size_t i = 0; i < trial_.size(); ++i) {
      double sum = b[stages - 1][i];
      MOTE_UNROLL
      for (int k = stages - 2; k >= 0; --k) sum = std::fma(sum, weights[k + 1], b[k][i]);
      sum = std::fma(sum, weights[0], start_acceleration_[i]);
      trial_[i] =
          orbits.position[i] + std::fma(std::fma(sum, t / 2, orbits.velocity[i]), t, orbits.position_lost[i]);
    }
  }

  /// Takes in the acceleration at node n, and leaves the change of g[n - 1] in change_.
  MOTE_HOST_DEVICE void refine(int n) {
    const size_t count = change_.size();
    for (size_t i = 0; i < count; ++i) change_[i] = (acceleration_[i] - start_acceleration_[i]) / radau_.h[n];
    MOTE_UNROLLED_FOR_LANES
    for (int k = 1; k < n; ++k) {
      for (size_t i = 0; i < count; ++i) change_[i] = (change_[i] - g_[k - 1][i]) / radau_.gap[n][k];
    }
    for (size_t i = 0; i < count; ++i) {
      const double before = g_[n - 1][i];
      g_[n - 1][i] = change_[i];
      change_[i] -= before;
    }
    MOTE_UNROLLED_FOR_LANES
    for (int k = 0; k < n; ++k) add_multiple(orbits.b[k], radau_.b_from_g[n - 1][k], change_);
  }

  MOTE_HOST_DEVICE double largest_size(const Coordinates& values) const {
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    return group_.largest(largest);
  }

  /// Iterates until the highest term stops changing, or its change stops shrinking.
  MOTE_HOST_DEVICE void converge() {
    constexpr int most_turns = 12;
    MOTE_UNROLLED_FOR_LANES
    for (int j = 0; j < stages; ++j) {
      g_[j] = orbits.b[j];
      MOTE_UNROLLED_FOR_LANES
      for (int k = j + 1; k < stages; ++k) add_multiple(g_[j], radau_.g_from_b[k][j], orbits.b[k]);
    }
    double earlier = INFINITY;
    MOTE_ROLLED
    for (int turn = 0; turn < most_turns; ++turn) {
      MOTE_UNROLLED_FOR_LANES
      for (int n = 1; n <= stages; ++n) {
        predict(radau_.h[n]);
        evaluate(radau_.h[n], trial_, acceleration_);
        refine(n);
      }
      const double largest_change = largest_size(change_);
      const double change = largest_change / largest_size(acceleration_);
      if (!(change >= 1e-16) || (turn >= 2 && change >= earlier)) return;
      earlier = change;
    }
  }

  /// Returns the step that suits the fastest-changing acceleration at this step's end, or NaN for a blow-up.
  MOTE_HOST_DEVICE double fitting_step() const {
    // A body in balance feels only rounding, which has no time scale.
    const double noise2 = square(1e-13 * largest_size(start_acceleration_));
    double shortest2 = INFINITY;
    bool blew_up = false;
    for (size_t local = 0; local < group_.owned(); ++local) {
      Vec3d pull = vector_in(start_acceleration_, local);
      Vec3d jerk;
      Vec3d snap;
      Vec3d crackle;
      MOTE_UNROLLED_FOR_LANES
      for (int k = 0; k < stages; ++k) {
        const Vec3d term = vector_in(orbits.b[k], local);
        pull += term;
        jerk += term * (k + 1);
        snap += term * (k * (k + 1));
        crackle += term * ((k - 1) * k * (k + 1));
      }
      blew_up |= !std::isfinite(norm2(pull) + norm2(snap));
      if (norm2(pull) <= noise2) continue;
      // An acceleration that passes through zero seems to change ever faster, and its jerk shows that it does
      // not.
      shortest2 = std::min(shortest2,
                           std::fmax(time_scale2(pull, jerk, snap), 0.01 * time_scale2(jerk, snap, crackle)));
    }
    if (group_.any(blew_up)) return not_a_number<double>();
    return std::sqrt(-group_.largest(-shortest2)) * orbits.clock.dt * settings_.step_per_time_scale;
  }

  MOTE_HOST_DEVICE void finish_step() {
    const double dt = orbits.clock.dt;
    MOTE_OVER_COORDINATES
    for (size_t i = 0; i < trial_.size(); ++i) {
      double twice_summed = 0;
      double once_summed = 0;
      MOTE_UNROLL
      for (int k = stages - 1; k >= 0; --k) {
        twice_summed += orbits.b[k][i] / ((k + 2) * (k + 3));
        once_summed += orbits.b[k][i] / (k + 2);
      }
      add_compensated(orbits.position[i], orbits.position_lost[i],
                      ((twice_summed + start_acceleration_[i] / 2) * dt + orbits.velocity_lost[i]) * dt);
      add_compensated(orbits.position[i], orbits.position_lost[i], orbits.velocity[i] * dt);
      add_compensated(orbits.velocity[i], orbits.velocity_lost[i], once_summed * dt);
      add_compensated(orbits.velocity[i], orbits.velocity_lost[i], start_acceleration_[i] * dt);
    }
    add_compensated(orbits.clock.time, orbits.clock.time_lost, dt);
    ++orbits.clock.step;
  }

  /// Extrapolates the polynomial into the next step, and adds the last prediction's error.
  MOTE_HOST_DEVICE void foresee(double next_dt) {
    double scale = 1;
    MOTE_UNROLLED_FOR_LANES
    for (int j = 0; j < stages; ++j) {
      scale *= next_dt / orbits.clock.dt;
      clear(change_);
      double binomial = 1;
      MOTE_UNROLLED_FOR_LANES
      for (int k = j; k < stages; ++k) {
        add_multiple(change_, scale * binomial, orbits.b[k]);
        binomial = binomial * (k + 2) / (k + 1 - j);
      }
      for (size_t i = 0; i < change_.size(); ++i)
        orbits.b[j][i] =
            change_[i] + (orbits.clock.has_forecast ? orbits.b[j][i] - orbits.extrapolated[j][i] : 0);
      orbits.extrapolated[j] = change_;
    }
    orbits.clock.has_forecast = true;
    orbits.clock.dt = next_dt;
  }

  ThreadGroup& group_;
  const Radau& radau_;
  Ias15Settings settings_;
  bool is_landing_ = false;
  std::array<Coordinates, stages> g_;
  Coordinates start_acceleration_, acceleration_, trial_, change_;
};

}  // namespace mote
