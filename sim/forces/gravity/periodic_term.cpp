// Gravity in a periodic box. In a comoving run its accelerations and energies are the peculiar, physical
// ones.
#include "sim/base/precision.hpp"
#include "sim/base/vectors.hpp"
#include "sim/forces/gravity/gravity_sharing.hpp"
#include "sim/forces/gravity/gravity_term.hpp"
#include "sim/forces/gravity/periodic_solver.hpp"
#include "sim/forces/term/term_bases.hpp"

namespace mote {
namespace {

/// Returns the largest of three measures: the relative L2 error, the same without the few bodies that are
/// pulled hardest, and a tenth of the relative error that nine bodies in ten are within. An acceleration
/// counts as at least `least`, since on a perfect lattice there is none.
double sampled_error(const std::vector<Vec3d>& got, const std::vector<Vec3d>& exact, double least) {
  std::vector<std::pair<double, double>> squares;
  std::vector<double> relative2;
  for (size_t i = 0; i < got.size(); ++i) {
    const auto [size2, error2] =
        squares.emplace_back(std::max(norm2(exact[i]), square(least)), norm2(got[i] - exact[i]));
    if (!std::isfinite(error2)) return INFINITY;
    relative2.push_back(error2 / size2);
  }
  std::ranges::sort(squares);
  std::ranges::sort(relative2);
  double worst2 = relative2[relative2.size() * 9 / 10] / 100;
  double sizes = 0;
  double errors = 0;
  for (size_t i = 0; i < squares.size(); ++i) {
    sizes += squares[i].first;
    errors += squares[i].second;
    if (const size_t left = squares.size() - 1 - i; left == 0 || left == squares.size() / 256)
      worst2 = std::max(worst2, errors / sizes);
  }
  return std::sqrt(worst2);
}

template <class Real>
class PeriodicTerm final : public ForceTerm {
 public:
  PeriodicTerm(const TermContext& context, const ForcesConfig& forces, const System& system)
      : context_(context),
        gravity_(forces.gravity.value()),
        background_(forces.background),
        plan_(gravity_, system),
        solver_(context, plan_, Softenings(gravity_, system), system),
        error_{.wanted = gravity_.accuracy},
        stride_(divide_up(system.size(), 2048) | 1),
        target_(gravity_.accuracy / (system.size() <= 8192 ? 3 : 1)) {
    error_.sample = divide_up(system.size(), stride_);
    for (int32_t place = 0; place < error_.sample; ++place) {
      if (system.mass[static_cast<size_t>(place) * stride_] > 0) with_mass_.push_back(place);
    }
    // A few heavy bodies may feel almost no force, and then have no relative error to speak of.
    if (with_mass_.size() < 32 || std::ssize(with_mass_) == error_.sample) with_mass_.clear();
  }

  bool waits_for_device() const override { return true; }

  void queue(const ForceRequest& request) override {
    scale_factor_ = background_ ? background_->scale_factor_at(request.flow.offset) : 1;
    solver_.sort(gravity_.softening_factor(scale_factor_));
    solve(request.active, request.energy_virials);
    const ParticleView particles = context_.particles.view();
    context_.device.for_each(
        request.abort_flag, particles.count(),
        periodic::StoreAccelerations<Real>{solver_.tree().fields,
                                           {solver_.order(), request.active},
                                           particles.acceleration,
                                           depth_unit() * plan_.per_length() / scale_factor_});
  }

  bool error_check(const ForceRequest& /*request*/, CheckPurpose purpose) override {
    const std::pair before(tightness_, tolerance_);
    take_reference();
    const double found = error_with(tightness_, tolerance_);
    error_.note(found, purpose == CheckPurpose::measure ? found : adjust(found), purpose);
    if (before != std::pair(tightness_, tolerance_)) return true;
    // The sample has taken the place of the energies.
    solve({}, true);
    return false;
  }

  std::optional<ForceError> last_error() const override { return error_; }
  bool needs_double() const override {
    // The potentials, which no check measures, are good to about this in mixed precision.
    constexpr double tightest_in_float = 3e-6;
    return std::is_same_v<Real, float> &&
           (error_.latest > alarm * error_.wanted || error_.wanted < tightest_in_float);
  }

  void persist(const ReplicaArchives& archives) override {
    Archive& archive = archives.only();
    archive.keep("periodic/tightness", tightness_);
    archive.keep("periodic/tolerance", tolerance_);
    archive.keep("periodic/latest_error", error_.latest);
    archive.keep("periodic/worst_error", error_.worst);
    if (tightness_ < 0 || tightness_ > PeriodicPlan::tightest) Archive::fail("periodic/tightness");
  }

  void add_totals(std::span<ForceTotals> replicas) override {
    const Totals sums = sum_energies({});
    replicas.front().add("gravity", {sums[0]});
    replicas.front().values.emplace_back(softening_slope_name, sums[1]);
  }

  void add_per_atom(std::span<EnergyVirial<double>> per_atom) const override { sum_energies(per_atom); }

 private:
  // These are shares of the accuracy. The margins are for the sample's scatter, and for growth between
  // checks.
  static constexpr double alarm = 0.7, aim = 0.5, most_for_mesh = 0.45;

  double depth_unit() const {
    return gravity_.constant.value() * plan_.per_length() / solver_.per_mass() / scale_factor_;
  }

  Totals sum_energies(std::span<EnergyVirial<double>> per_atom) const {
    const ParticleView particles = context_.particles.view();
    return context_.device.reduce_to_host(
        particles.count(),
        periodic::BodyEnergies<Real>{solver_.tree(), particles, solver_.order(),
                                     depth_unit() * context_.units.mv2_to_energy, per_atom});
  }

  const DeviceSplit<Real>& split_for(int tightness) {
    std::optional<DeviceSplit<Real>>& split = splits_.at(tightness);
    if (!split)
      split.emplace(context_.device, plan_.split(tightness, Screening<Real>::terms - 1),
                    plan_.mesh_spacing());
    return *split;
  }

  void solve(ActiveSet active, bool with_energy) {
    solver_.solve(split_for(tightness_), tolerance_, {solver_.order(), active, sharing_.share()},
                  with_energy);
    sharing_.pool_slices(solver_.tree().fields);
    if (with_energy) sharing_.pool_slices(solver_.tree().softening_slopes);
  }

  void take_reference() { exact_ = solver_.sample_exactly(plan_.reference_for(tightness_), stride_); }

  double error_with(int tightness, double tolerance) {
    // This is a hundredth of the pull between two bodies at their mean spacing.
    const double least = solver_.mean_mass() / 100;
    const std::vector<Vec3d> got = solver_.sample(split_for(tightness), tolerance, stride_);
    const auto picked = [&](const std::vector<Vec3d>& all) {
      return mapped(with_mass_, [&](int32_t place) { return all[place]; });
    };
    return std::max(sampled_error(got, exact_, least),
                    with_mass_.empty() ? 0 : sampled_error(picked(got), picked(exact_), least));
  }

  /// Where many bodies have the same surroundings, as in a plane wave, a small move can change the cells that
  /// all of them accept at once. A looser tolerance shows what the error would then be.
  bool is_steady(double tolerance) { return error_with(tightness_, 2 * tolerance) < target_; }

  /// Returns the error with the new settings. Forces that almost cancel need tighter ones than later forces.
  double adjust(double error) {
    const double wanted = target_;
    if (error > alarm * wanted || !is_steady(tolerance_)) {
      while (tightness_ < PeriodicPlan::tightest && error_with(tightness_, 0) > most_for_mesh * wanted) {
        ++tightness_;
        take_reference();
      }
      error = error_with(tightness_, tolerance_);
      for (int round = 0; round < 12 && (error > aim * wanted || !is_steady(tolerance_)); ++round)
        error = error_with(tightness_, tolerance_ /= 2);
      return error;
    }
    const auto try_looser = [&](int tightness, double tolerance) {
      if (error > most_for_mesh * wanted || tightness < plan_.least_tightness() ||
          tolerance > plan_.first_tolerance())
        return;
      if (const double looser = error_with(tightness, tolerance);
          looser < most_for_mesh * wanted && is_steady(tolerance))
        std::tie(tightness_, tolerance_, error) = std::tuple(tightness, tolerance, looser);
    };
    try_looser(tightness_ - 1, tolerance_);
    try_looser(tightness_, 2 * tolerance_);
    return error;
  }

  TermContext context_;
  GravityConfig gravity_;
  std::optional<Background> background_;
  PeriodicPlan plan_;
  PeriodicSolver<Real> solver_;
  std::array<std::optional<DeviceSplit<Real>>, PeriodicPlan::tightest + 1> splits_;
  int tightness_ = plan_.least_tightness();
  double tolerance_ = plan_.first_tolerance();
  double scale_factor_ = 1;  ///< Of the last evaluation.
  ForceError error_;
  int32_t stride_;
  /// The settings are chosen for this error. A small system's varies more between checks, and its forces cost
  /// little.
  double target_;
  /// The sample's bodies with mass, if they are judged apart from tracers, which may be pulled far harder.
  std::vector<int32_t> with_mass_;
  std::vector<Vec3d> exact_;
  GravitySharing sharing_{context_};
};

}  // namespace

double periodic_gravity_bytes(const GravityConfig& config, const System& system, Precision precision) {
  const Vec3d mesh = PeriodicPlan(config, system).mesh_size().as<double>();
  return with_real(precision, [&]<class Real>(Real) {
    // A clustered state has this many cells for each body, and this much for sorting and numbering them.
    constexpr double cells = 0.48;
    constexpr double sorting = 56;
    return MassMesh<Real>::bytes_per_point * mesh.x * mesh.y * mesh.z / system.size() + sorting +
           cells * sizeof(periodic::Cell<Real>) + sizeof(MeshPosition<Real>) + sizeof(MeshReading<Real>) +
           sizeof(Real);
  });
}

TermPointer make_periodic_gravity(const TermContext& context, const ForcesConfig& forces,
                                  const System& system) {
  return make_in_precision<PeriodicTerm>(context, forces, system);
}

}  // namespace mote
