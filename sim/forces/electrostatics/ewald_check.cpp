#include "sim/forces/electrostatics/ewald_check.hpp"

#include <numeric>

#include "kernels/math/random.hpp"
#include "sim/base/vectors.hpp"

namespace mote {
namespace {

/// Draws one charge from each of equal runs of tags, since an even stride could pick the same atom of every
/// molecule.
void add_sample_of(const std::vector<int32_t>& charged, int64_t most, const System& system,
                   ChargeSample& all) {
  const IdRange own = IdRange::of(system.id_range.ranks, charged.size());
  const int64_t total = std::ssize(charged) + own.others;
  const int64_t size = std::min(most, total);
  std::vector<SampledCharge> sample;
  for (int64_t k = 0; k < size; ++k) {
    const int64_t first = k * total / size;
    const int64_t length = (k + 1) * total / size - first;
    const int64_t index = first + random_words(0, RandomPurpose::molecules, k, 0)[0] % length - own.first;
    if (index < 0 || index >= std::ssize(charged)) continue;
    const int32_t tag = charged[index];
    sample.push_back(
        {static_cast<int32_t>(system.id_range.first) + tag, own.is_whole() ? tag : system.entry[tag]});
  }
  for (const SampledCharge& one : own.allgatherv(sample)) {
    all.charges.push_back(one);
    all.weights.push_back(static_cast<double>(total) / static_cast<double>(size));
  }
}

/// A few large charges can bear most of the error, so they are sampled apart.
ChargeSample sample_of_charges(const System& system) {
  const std::vector<double>& charge = system.charge;
  const auto count = static_cast<double>(
      system.id_range.allreduce_sum(std::ssize(charge) - std::ranges::count(charge, 0.0)));
  const double squares =
      system.id_range.allreduce_exact_sum(charge.size(), [&](size_t tag) { return square(charge[tag]); });
  std::vector<int32_t> ordinary;
  std::vector<int32_t> large;
  for (int32_t tag = 0; tag < std::ssize(charge); ++tag) {
    if (charge[tag] != 0) (square(charge[tag]) * count > 25 * squares ? large : ordinary).push_back(tag);
  }
  ChargeSample sample{.has_large_charges = system.id_range.allreduce_or(!large.empty())};
  // The error of the others then gathers in the few that are near a large one.
  add_sample_of(ordinary, sample.has_large_charges ? 2048 : 512, system, sample);
  add_sample_of(large, 128, system, sample);
  return sample;
}

/// A GPU's threads read neighbouring particles together, and a CPU's thread must read them in a row.
int32_t shares_on(const Device& device) { return device.info().is_gpu ? 128 : 1; }

/// Two charges that nearly touch can outweigh all others, and then part within a step. This is the root mean
/// square with each force limited to a few times the median, which leaves a liquid's nearly as it is.
double lasting_force(std::span<const Vec3d> forces, std::span<const double> weights) {
  std::vector<double> squares = mapped(forces, [](Vec3d force) { return norm2(force); });
  std::ranges::sort(squares);
  const double most = square(4.0) * squares[squares.size() / 2];
  double sum = 0;
  for (size_t k = 0; k < forces.size(); ++k) sum += weights[k] * std::min(norm2(forces[k]), most);
  return std::sqrt(sum / std::accumulate(weights.begin(), weights.end(), 0.0));
}

}  // namespace

const Box& largest_box(const Particles& particles, std::span<const int32_t> replicas) {
  return particles.box(
      std::ranges::max(replicas, {}, [&](int32_t replica) { return particles.box(replica).volume(); }));
}

EwaldCheck::EwaldCheck(const TermContext& context, const Charges& charges, const System& system)
    : context_(context),
      id_range_(system.id_range),
      charges_(charges),
      host_sample_(sample_of_charges(system)),
      sample_(context.device, host_sample_.charges),
      accelerations_(context.particles, 3),
      picked_(context.device, sample_.size() * context.particles.replicas()),
      partial_sums_(context.device, picked_.size() * shares_on(context.device)) {}

ParticleView EwaldCheck::scratch() const {
  ParticleView view = context_.particles.view();
  view.acceleration = {accelerations_.data(), accelerations_.span().size() / 3};
  return view;
}

void EwaldCheck::queue_pick(bool picks_forces) const {
  context_.device.for_each(
      {}, static_cast<int32_t>(picked_.size()),
      PickSample{scratch(), sample_.span(), context_.particles.index_of_tag(), picks_forces, picked_.data()});
}

std::vector<Vec3d> EwaldCheck::pick(bool picks_forces) const {
  queue_pick(picks_forces);
  return picked_.download();
}

void EwaldCheck::take_reference(double error, double checked_cutoff, std::span<const int32_t> replicas) {
  const Box& box = largest_box(context_.particles, replicas);
  double cutoff = 2.5 * checked_cutoff;
  for (const int32_t replica : replicas) {
    for (int axis = 0; axis < 3; ++axis) {
      if (box.periodic(axis))
        cutoff = std::min(cutoff, 0.499 * context_.particles.box(replica).perpendicular_width(axis));
    }
  }
  // The plan assumes many like charges. A few large ones, or few in all, add the error of their forces on
  // themselves.
  const double margin = host_sample_.has_large_charges || charges_.census.count < 100 ? 5000 : 50;
  const OpenAxis open = OpenAxis::of(box, 2.5 * checked_cutoff);
  const EwaldPlan plan = plan_ewald(charges_.census, box, open, cutoff, error / margin);
  if (!mesh_ || mesh_->shape() != plan.shape) mesh_.emplace(context_, charges_.sources(), plan.shape, open);
  mesh_->queue_potential({}, gaussian_kernel<double>(plan.alpha), false);
  mesh_->queue_forces({}, {scratch()});
  // A new buffer would void every launch graph.
  picked_.upload(id_range_.allreduce_sums(pick(false)));
  context_.device.for_each({}, static_cast<int32_t>(partial_sums_.size()),
                           SampleEwald{shares_on(context_.device), scratch(), sample_.span(), picked_.data(),
                                       context_.particles.index_of_tag(), charges_.by_tag.data(),
                                       charges_.partners.view(), plan.alpha, cutoff, partial_sums_.data()});
  queue_pick(true);
  context_.device.for_each({}, static_cast<int32_t>(picked_.size()),
                           AddShares{shares_on(context_.device), partial_sums_.data(), picked_.data()});
  reference_ = picked_.download();
  reference_ = id_range_.allreduce_sums(std::move(reference_));
}

MeshError EwaldCheck::error_in_scratch(std::span<const int32_t> replicas) const {
  const std::vector<Vec3d> forces = id_range_.allreduce_sums(pick(true));
  // These are shares of the typical force. A liquid's forces are above the second.
  constexpr double least_force = 0.05;
  constexpr double cancels_below = 0.6;
  MeshError worst;
  for (const int32_t replica : replicas) {
    double errors = 0;
    double sizes = 0;
    double count = 0;
    size_t k = replica * sample_.size();
    for (const double weight : host_sample_.weights) {
      errors += weight * norm2(forces[k] - reference_[k]);
      sizes += weight * norm2(reference_[k++]);
      count += weight;
    }
    const double typical = charges_.census.typical_force(context_.particles.box(replica));
    const double error = std::sqrt(errors / count) / typical;
    const double force = std::max(std::sqrt(sizes / count) / typical, least_force);
    const auto own = std::span(reference_).subspan(replica * sample_.size(), sample_.size());
    const double lasting = std::max(lasting_force(own, host_sample_.weights) / typical, least_force);
    const double faded = std::clamp(lasting * square(lasting / cancels_below), least_force, lasting);
    worst = {std::max(error / force, worst.now), std::max(error / faded, worst.faded),
             std::min(lasting < cancels_below ? faded : 1, worst.faded_force)};
  }
  return worst;
}

}  // namespace mote
