#include "sim/forces/electrostatics/ewald_check.hpp"

#include "kernels/math/random.hpp"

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

}  // namespace

EwaldCheck::EwaldCheck(const TermContext& context, const Charges& charges, const System& system)
    : context_(context),
      id_range_(system.id_range),
      charges_(charges),
      host_sample_(sample_of_charges(system)),
      sample_(context.device, host_sample_.charges),
      accelerations_(context.particles, 3),
      picked_(context.device, sample_.size()),
      partial_sums_(context.device, sample_.size() * shares_on(context.device)) {}

ParticleView EwaldCheck::scratch() const {
  ParticleView view = context_.particles.view();
  view.acceleration = {accelerations_.data(), accelerations_.span().size() / 3};
  return view;
}

std::vector<Vec3d> EwaldCheck::pick(bool picks_forces) const {
  context_.device.for_each(
      {}, sample_size(),
      PickSample{scratch(), sample_.span(), context_.particles.index_of_tag(), picks_forces, picked_.data()});
  return picked_.download();
}

void EwaldCheck::take_reference(double error) {
  const Box& box = context_.particles.box(0);
  const double cutoff =
      0.499 * std::min({box.perpendicular_width(0), box.perpendicular_width(1), box.perpendicular_width(2)});
  // The plan assumes many like charges. A few large ones add the error of their forces on themselves.
  const double margin = host_sample_.has_large_charges ? 5000 : 50;
  const EwaldPlan plan =
      plan_ewald(charges_.census, box, cutoff, error / margin, std::span(mesh_orders).last(1));
  if (!mesh_ || mesh_->shape() != plan.shape) mesh_.emplace(context_, charges_.sources(), plan.shape);
  mesh_->queue_potential({}, plan.alpha, false);
  mesh_->queue_forces({}, {scratch()});
  // A new buffer would void every launch graph.
  picked_.upload(id_range_.allreduce_sums(pick(false)));
  context_.device.for_each({}, static_cast<int32_t>(partial_sums_.size()),
                           SampleEwald{shares_on(context_.device), scratch(), sample_.span(), picked_.data(),
                                       context_.particles.index_of_tag(), charges_.by_tag.data(),
                                       charges_.partners.view(), plan.alpha, cutoff, partial_sums_.data()});
  reference_ = pick(true);
  const std::vector<Vec3d> partial_sums = partial_sums_.download();
  for (size_t k = 0; k < partial_sums.size(); ++k)
    reference_[k / shares_on(context_.device)] += partial_sums[k];
  reference_ = id_range_.allreduce_sums(std::move(reference_));
}

double EwaldCheck::error_in_scratch() const {
  const std::vector<Vec3d> forces = id_range_.allreduce_sums(pick(true));
  double errors = 0;
  double sizes = 0;
  double count = 0;
  for (size_t k = 0; k < forces.size(); ++k) {
    errors += host_sample_.weights[k] * norm2(forces[k] - reference_[k]);
    sizes += host_sample_.weights[k] * norm2(reference_[k]);
    count += host_sample_.weights[k];
  }
  const double floor = charges_.census.typical_force(context_.particles.box(0)) / 20;
  return std::sqrt(errors / std::max(sizes, count * square(floor)));
}

}  // namespace mote
