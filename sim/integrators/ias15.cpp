// IAS15 (Rein & Spiegel 2015): Everhart's Gauss-Radau scheme of order 15, with compensated sums and the step
// criterion of Pham, Rein & Spiegel (2024). Over a step, with s from 0 to 1, the acceleration is
// a + b0 s + ... + b6 s^7, or in Newton's form a + g0 s + g1 s (s - h1) + ...
#include <numbers>

#include "kernels/cpu/parallel.hpp"
#include "sim/integrators/host_forces.hpp"

namespace mote {
namespace {

constexpr int stages = 7;
using Terms = std::array<Coordinates, stages>;

struct Radau {
  std::array<double, stages + 1> h{};
  std::array<std::array<double, stages>, stages> b_from_g{}, g_from_b{};  ///< [from][to]
  std::array<std::array<double, stages + 1>, stages + 1> gap{};           ///< h[n] - h[k]

  Radau() {
    std::array<long double, stages + 1> nodes{};
    for (int n = 1; n <= stages; ++n)
      nodes.at(n) = root_near(-std::cos(2 * std::numbers::pi * n / (2 * stages + 1)));
    std::array<long double, stages> newton = {1};
    std::array<long double, stages> power = {1};
    for (int k = 0; k < stages; ++k) {
      std::copy(newton.begin(), newton.end(), b_from_g.at(k).begin());
      std::copy(power.begin(), power.end(), g_from_b.at(k).begin());
      for (int j = stages - 1; j >= 0; --j) {
        newton.at(j) = (j > 0 ? newton.at(j - 1) : 0) - nodes.at(k + 1) * newton.at(j);
        power.at(j) = (j > 0 ? power.at(j - 1) : 0) + nodes.at(j + 1) * power.at(j);
      }
    }
    for (int n = 0; n <= stages; ++n) {
      h.at(n) = static_cast<double>(nodes.at(n));
      for (int k = 0; k < n; ++k) gap.at(n).at(k) = static_cast<double>(nodes.at(n) - nodes.at(k));
    }
  }

  /// A root of the sum of the Legendre polynomials P7 and P8, moved from [-1, 1] to [0, 1].
  static long double root_near(long double x) {
    for (int turn = 0; turn < 20; ++turn) {
      std::array<long double, stages + 2> p = {1, x};
      for (int n = 1; n <= stages; ++n) p.at(n + 1) = ((2 * n + 1) * x * p.at(n) - n * p.at(n - 1)) / (n + 1);
      x -= (p[stages] + p[stages + 1]) * (1 - x) / ((stages + 1) * (p[stages] - p[stages + 1]));
    }
    return (x + 1) / 2;
  }
};

/// Of a vector, from its first two derivatives.
double time_scale2(Vec3d value, Vec3d rate, Vec3d bend) {
  return 2 * norm2(value) / (norm2(rate) + std::sqrt(norm2(bend) * norm2(value)));
}

/// All that the next step depends on.
struct Orbits {
  Coordinates position, velocity, position_lost, velocity_lost;
  Terms b;
  Terms
      extrapolated;  ///< What b was foreseen to be, before its correction for the last such forecast's error.
  double time = 0, time_lost = 0;
  double dt = 0;
  int64_t step = 0;
  bool has_forecast = false;

  double time_until(double then) const { return (then - time) - time_lost; }

  void change_step(double new_dt) {
    double factor = 1;
    for (int k = 0; k < stages; ++k) {
      factor *= new_dt / dt;
      for (double& value : b.at(k)) value *= factor;
      for (double& value : extrapolated.at(k)) value *= factor;
    }
    dt = new_dt;
  }
};

class Ias15 final : public Integrator {
 public:
  explicit Ias15(const StageContext& context)
      : forces_(context),
        clock_(context.clock),
        step_per_time_scale_(std::pow(5040 * context.stage.epsilon.value(), 1.0 / 7)),
        longest_step_(context.stage.dt.value_or(INFINITY)) {
    const Coordinates zeros(3 * forces_.size());
    g_.fill(zeros);
    start_acceleration_ = acceleration_ = trial_ = change_ = zeros;
    orbits_ = {zeros, zeros, zeros, zeros, g_, g_};
  }

  Moment advance(Moment from, Moment goal, bool /*tallies*/, const Reached& reached) override {
    if (orbits_.dt == 0) start(from);
    const int64_t between_reports = forces_.steps_between_reports(2 * stages);
    Moment now = from;
    while (now.step < goal.step && now.time < goal.time) {
      if (orbits_.dt < orbits_.time_until(goal.time)) {
        take_step(orbits_);
      } else if (Orbits ahead = orbits_; take_step(ahead), ahead.time_until(goal.time) > 0) {
        orbits_ = std::move(ahead);
      } else {
        return land_on(goal.time);
      }
      now = {orbits_.step, orbits_.time};
      if (now.step % between_reports == 0 && !reached(now)) break;
    }
    forces_.write_engine(orbits_.position, orbits_.velocity);
    return now;
  }

  void persist(Archive& archive) override {
    const auto keep = [&](const std::string& name, Coordinates& values) {
      archive.keep("ias15/" + name, values);
      if (values.size() != trial_.size()) Archive::fail("ias15/" + name);
    };
    keep("position", orbits_.position);
    keep("velocity", orbits_.velocity);
    keep("position_lost", orbits_.position_lost);
    keep("velocity_lost", orbits_.velocity_lost);
    for (int k = 0; k < stages; ++k) {
      keep("b" + std::to_string(k), orbits_.b.at(k));
      keep("extrapolated" + std::to_string(k), orbits_.extrapolated.at(k));
    }
    archive.keep("ias15/time", orbits_.time);
    archive.keep("ias15/time_lost", orbits_.time_lost);
    archive.keep("ias15/dt", orbits_.dt);
    archive.keep("ias15/step", orbits_.step);
    archive.keep("ias15/has_forecast", orbits_.has_forecast);
  }

 private:
  void start(Moment from) {
    forces_.read_engine(orbits_.position, orbits_.velocity);
    forces_.evaluate(orbits_.position, acceleration_);
    double extent = 0;
    double hardest = 0;
    for (size_t body = 0; body < forces_.size(); ++body) {
      extent = std::max(extent, norm(vector_in(orbits_.position, body)));
      hardest = std::max(hardest, norm(vector_in(acceleration_, body)));
    }
    const double guess = 1e-3 * std::sqrt(extent / hardest);
    orbits_.dt = std::min(std::isnormal(guess) ? guess : 1e-3, longest_step_);
    orbits_.time = from.time;
    orbits_.step = from.step;
  }

  /// Only the stage's end shortens a real step.
  Moment land_on(double time) {
    Orbits copy = orbits_;
    for (bool lands = false; !lands;) {
      const double left = copy.time_until(time);
      if (left < copy.dt) copy.change_step(left);
      lands = take_step(copy) == left;
    }
    forces_.write_engine(copy.position, copy.velocity);
    if (time != clock_.end_time()) return {orbits_.step, time, true};
    orbits_ = std::move(copy);
    return {orbits_.step, time};
  }

  /// Returns its length, which is less than was planned if that proved too long.
  double take_step(Orbits& orbits) {
    constexpr double greatest_change = 4;
    forces_.evaluate(orbits.position, start_acceleration_);
    const double planned = orbits.dt;
    double fitting = 0;
    while (true) {
      cpu::vectorized([&] {
        converge(orbits);
        fitting = fitting_step(orbits);
      });
      if (fitting >= orbits.dt / greatest_change) break;
      if (std::isnan(fitting)) {
        for (Coordinates& terms : orbits.b) std::fill(terms.begin(), terms.end(), 0);
      }
      orbits.change_step(std::isnan(fitting) ? orbits.dt / 16 : fitting);
      orbits.has_forecast = false;
      if (orbits.dt < 1e-20 * planned) forces_.fail(orbits.step, orbits.position, orbits.velocity);
    }
    // Bodies that fall straight at each other take ever shorter steps, and time stands still.
    if (fitting < 1e-18 * std::abs(orbits.time)) forces_.fail(orbits.step, orbits.position, orbits.velocity);
    const double taken = orbits.dt;
    cpu::vectorized([&] {
      finish_step(orbits);
      foresee(orbits, std::min({fitting, greatest_change * taken, longest_step_}));
    });
    return taken;
  }

  void predict(const Orbits& orbits, double s) {
    const double t = s * orbits.dt;
    const Terms& b = orbits.b;
    std::array<double, stages> weights{};
    for (int k = 0; k < stages; ++k) weights[k] = s * (k + 1) / (k + 3);
#pragma omp simd
    for (size_t i = 0; i < trial_.size(); ++i) {
      double sum = b[stages - 1][i];
#pragma GCC unroll 6
      for (int k = stages - 2; k >= 0; --k) sum = std::fma(sum, weights[k + 1], b[k][i]);
      sum = std::fma(sum, weights[0], start_acceleration_[i]);
      trial_[i] =
          orbits.position[i] + std::fma(std::fma(sum, t / 2, orbits.velocity[i]), t, orbits.position_lost[i]);
    }
  }

  /// Takes in the acceleration at node n, and leaves the change of g[n - 1] in change_.
  void refine(Terms& b, int n) {
    const size_t count = change_.size();
    for (size_t i = 0; i < count; ++i) change_[i] = (acceleration_[i] - start_acceleration_[i]) / radau_.h[n];
    for (int k = 1; k < n; ++k) {
      for (size_t i = 0; i < count; ++i) change_[i] = (change_[i] - g_[k - 1][i]) / radau_.gap[n][k];
    }
    for (size_t i = 0; i < count; ++i) change_[i] -= std::exchange(g_[n - 1][i], change_[i]);
    for (int k = 0; k < n; ++k) add_multiple(b[k], radau_.b_from_g[n - 1][k], change_);
  }

  static void add_multiple(Coordinates& sums, double factor, const Coordinates& terms) {
#pragma omp simd
    for (size_t i = 0; i < sums.size(); ++i) sums[i] = std::fma(factor, terms[i], sums[i]);
  }

  static double largest_size(const Coordinates& values) {
    double largest = 0;
    for (const double value : values) largest = std::max(largest, std::abs(value));
    return largest;
  }

  /// Iterates until the highest term stops changing, or its change stops shrinking.
  void converge(Orbits& orbits) {
    constexpr int most_turns = 12;
    for (int j = 0; j < stages; ++j) {
      g_[j] = orbits.b[j];
      for (int k = j + 1; k < stages; ++k) add_multiple(g_[j], radau_.g_from_b[k][j], orbits.b[k]);
    }
    double earlier = INFINITY;
    for (int turn = 0; turn < most_turns; ++turn) {
      for (int n = 1; n <= stages; ++n) {
        predict(orbits, radau_.h[n]);
        forces_.evaluate(trial_, acceleration_);
        refine(orbits.b, n);
      }
      const double change = largest_size(change_) / largest_size(acceleration_);
      if (!(change >= 1e-16) || (turn >= 2 && change >= earlier)) return;
      earlier = change;
    }
  }

  /// From the shortest time over which any acceleration changes, at the step's end. NaN if the step blew up.
  double fitting_step(const Orbits& orbits) const {
    // A body in balance feels only rounding, which has no time scale.
    const double noise2 = square(1e-13 * largest_size(start_acceleration_));
    double shortest2 = INFINITY;
    for (size_t body = 0; body < forces_.size(); ++body) {
      Vec3d pull = vector_in(start_acceleration_, body);
      Vec3d jerk;
      Vec3d snap;
      Vec3d crackle;
      for (int k = 0; k < stages; ++k) {
        const Vec3d term = vector_in(orbits.b[k], body);
        pull += term;
        jerk += term * (k + 1);
        snap += term * (k * (k + 1));
        crackle += term * ((k - 1) * k * (k + 1));
      }
      if (!std::isfinite(norm2(pull) + norm2(snap))) return std::nan("");
      if (norm2(pull) <= noise2) continue;
      // An acceleration that passes through zero seems to change ever faster, and its jerk shows that it does
      // not.
      shortest2 = std::min(shortest2,
                           std::fmax(time_scale2(pull, jerk, snap), 0.01 * time_scale2(jerk, snap, crackle)));
    }
    return std::sqrt(shortest2) * orbits.dt * step_per_time_scale_;
  }

  void finish_step(Orbits& orbits) const {
    const double dt = orbits.dt;
#pragma omp simd
    for (size_t i = 0; i < trial_.size(); ++i) {
      double twice_summed = 0;
      double once_summed = 0;
#pragma GCC unroll 7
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
    add_compensated(orbits.time, orbits.time_lost, dt);
    ++orbits.step;
  }

  /// Carries the polynomial on into the next step, and adds what the last such forecast missed by.
  void foresee(Orbits& orbits, double next_dt) {
    double scale = 1;
    for (int j = 0; j < stages; ++j) {
      scale *= next_dt / orbits.dt;
      std::fill(change_.begin(), change_.end(), 0);
      double binomial = 1;
      for (int k = j; k < stages; ++k) {
        add_multiple(change_, scale * binomial, orbits.b[k]);
        binomial = binomial * (k + 2) / (k + 1 - j);
      }
      for (size_t i = 0; i < change_.size(); ++i) {
        orbits.b[j][i] = change_[i] + (orbits.has_forecast ? orbits.b[j][i] - orbits.extrapolated[j][i] : 0);
      }
      orbits.extrapolated[j] = change_;
    }
    orbits.has_forecast = true;
    orbits.dt = next_dt;
  }

  HostForces forces_;
  StageClock clock_;
  double step_per_time_scale_;
  double longest_step_;
  Radau radau_;
  Orbits orbits_;
  Terms g_;
  Coordinates start_acceleration_, acceleration_, trial_, change_;
};

}  // namespace

std::unique_ptr<Integrator> make_ias15(const StageContext& context) {
  return std::make_unique<Ias15>(context);
}

}  // namespace mote
