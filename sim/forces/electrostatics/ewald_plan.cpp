// Both errors are (sum of q^2) chi / sqrt(N V), where chi^2 is one pair's squared error integrated over
// space.
#include "sim/forces/electrostatics/ewald_plan.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"

namespace mote {
namespace {

/// chi^2 / alpha for a mesh whose spacing is `coarseness` / alpha. A wave along one axis has aliases of
/// relative height (k / (k + 2 pi m / h))^order, which come in once in spreading and once, differentiated, in
/// gathering.
double mesh_error2(double coarseness, int order) {
  constexpr int samples = 12;
  const double zone = half_turn / coarseness;
  const double step = std::min(zone, 8.0) / samples;
  double sum = 0;
  for (int a = 0; a < samples; ++a) {
    const double along = (a + 0.5) * step;
    double heights = 0;
    double steepness = 0;
    for (const int m : {-2, -1, 1, 2}) {
      const double alias = along + 2 * m * zone;
      const double height2 = std::pow(along / alias, 2 * order);
      heights += height2;
      steepness += height2 * (square(alias) - square(along));
    }
    for (int b = 0; b < samples; ++b) {
      const double k2 = square(along) + square((b + 0.5) * step);
      sum += square(4 * half_turn / k2) * std::exp(-k2 / 2) * (2 * k2 * heights + steepness) * 2 * half_turn *
             (b + 0.5) * step;
    }
  }
  const double beyond_zone = 8 * std::sqrt(half_turn / 2) * std::erfc(zone / std::sqrt(2.0));
  return 3 * 2 * sum * square(step) / std::pow(2 * half_turn, 3) + beyond_zone;
}

/// Returns the largest spacing from `fine` to `coarse` that is good enough.
template <class Test>
double coarsest(double fine, double coarse, const Test& is_good) {
  while (coarse > 1.005 * fine) {
    const double middle = std::sqrt(fine * coarse);
    (is_good(middle) ? fine : coarse) = middle;
  }
  return fine;
}

/// FFTs are quickest for an even size with no prime factor above 7.
int32_t quick_size(double least) {
  for (auto size = 2 * static_cast<int32_t>(std::ceil(least / 2));; size += 2) {
    int32_t rest = size;
    for (const int prime : {2, 3, 5, 7}) {
      while (rest % prime == 0) rest /= prime;
    }
    if (rest == 1) return size;
  }
}

double points_of(Vec3i size) { return static_cast<double>(size.x) * size.y * size.z; }

void check_size(const MeshShape& shape, double cutoff) {
  if (points_of(shape.size) > most_mesh_points) {
    throw InputError(
        fmt::format("the mesh would need more than {:.0f} points; lengthen the cutoff, which is {:g}",
                    most_mesh_points, cutoff));
  }
}

double allowed_chi2(const ChargeCensus& charges, const Box& box, double error) {
  return square(error * charges.typical_force(box) / charges.squares) * charges.count * box.volume();
}

}  // namespace

MeshShape shape_for(const Box& box, double spacing, int order) {
  MeshShape shape{.order = order};
  for (int axis = 0; axis < 3; ++axis)
    shape.size[axis] = quick_size(std::clamp<double>(norm(box.edge(axis)) / spacing, order, 1 << 20));
  return shape;
}

ChargeCensus::ChargeCensus(std::span<const double> charges, const IdRange& id_range) {
  const std::vector<double> sums = id_range.allreduce_exact_sums(3, [&](const auto& add) {
    for (const double charge : charges) {
      add(0, charge != 0 ? 1 : 0);
      add(1, square(charge));
      add(2, charge);
      largest = std::max(largest, std::abs(charge));
    }
  });
  std::tie(count, squares, net, largest) =
      std::tuple(sums[0], sums[1], sums[2], id_range.allreduce_max(largest));
}

double ChargeCensus::typical_force(const Box& box) const {
  return squares / count * square(std::cbrt(count / box.volume()));
}

MeshPlan plan_mesh(const ChargeCensus& charges, const Box& box, double cutoff, double error,
                   Precision precision) {
  // One point of the mesh takes about as long as this many points of a particle's spline.
  constexpr double point_cost = 40;
  const int most_terms =
      (precision == Precision::mixed ? Screening<float>::terms : Screening<double>::terms) - 1;
  const double chi2 = allowed_chi2(charges, box, error) * cutoff;
  MeshPlan best;
  double least_cost = INFINITY;
  for (const int order : mesh_orders) {
    if (charges.count * std::pow(order, 3) > least_cost) break;
    const auto cloud_for = [&](double spacing) { return ChargeCloud::best_for(spacing, order, most_terms); };
    const double spacing = coarsest(0.01, 0.4, [&](double tried) { return cloud_for(tried).second < chi2; });
    const MeshShape shape = shape_for(OpenAxis::of(box, cutoff).mesh_box(box), spacing * cutoff, order);
    const auto [cloud, reached] = cloud_for(spacing);
    // An order that cannot reach the error even with the finest mesh is a last resort.
    const double cost = (charges.count * std::pow(order, 3) + point_cost * points_of(shape.size)) *
                        std::max(reached / chi2, 1.0);
    if (cost < least_cost)
      std::tie(least_cost, best) =
          std::pair(cost, MeshPlan{{cutoff, cloud.weights}, spacing * cutoff, shape});
  }
  check_size(best.shape, cutoff);
  return best;
}

EwaldPlan plan_ewald(const ChargeCensus& charges, const Box& box, OpenAxis open, double cutoff,
                     double error) {
  // The cutoff's error falls so fast with alpha that the coarsest mesh comes of leaving it a small share.
  constexpr double cutoff_share = 0.2;
  constexpr int order = mesh_orders.back();
  const double chi2 = allowed_chi2(charges, box, error);
  // Kolafa & Perram 1992.
  const double alpha = std::sqrt(std::max(std::log(4 / (cutoff * cutoff_share * chi2)) / 2, 4.0)) / cutoff;
  const double coarseness = coarsest(
      1e-4, 1, [&](double tried) { return mesh_error2(tried, order) < (1 - cutoff_share) * chi2 / alpha; });
  const EwaldPlan plan{alpha, shape_for(open.mesh_box(box), coarseness / alpha, order)};
  check_size(plan.shape, cutoff);
  return plan;
}

EwaldPlan plan_dispersion(const Box& box, double cutoff, double sigma, double accuracy) {
  double x = 1;
  for (int round = 0; round < 40; ++round) x = std::log((1 + x + x * x / 2) / accuracy);
  const double beta = std::sqrt(x) / cutoff;
  // The mesh's forces are of the order of epsilon sigma^6 beta^7, and a pair's own of epsilon / sigma.
  accuracy /= std::max(1.0, std::pow(sigma * beta, 7));
  EwaldPlan plan{beta, {.order = accuracy >= 1e-3 ? 4 : accuracy >= 1e-5 ? 6 : 8}};
  // The aliases of a spline fall as its order's power of the spacing.
  const double spacing = 2.2 * std::pow(accuracy, 1.0 / plan.shape.order) / plan.alpha;
  plan.shape = shape_for(box, spacing, plan.shape.order);
  with_key("forces.lj", [&] { check_size(plan.shape, cutoff); });
  return plan;
}

void keep_shape(Archive& archive, const std::string& name, MeshShape& shape) {
  std::vector<int64_t> numbers = {shape.size.x, shape.size.y, shape.size.z, shape.order};
  archive.keep(name, numbers);
  if (numbers.size() != 4) Archive::fail(name);
  shape = {Vec3<int64_t>{numbers[0], numbers[1], numbers[2]}.as<int32_t>(), static_cast<int32_t>(numbers[3])};
}

}  // namespace mote
