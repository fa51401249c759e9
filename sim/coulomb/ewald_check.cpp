#include "sim/coulomb/ewald_check.hpp"

#include "kernels/physics/random.hpp"

namespace mote {
namespace {

/// One from each of equal runs of the charged tags, since an even stride could pick the same atom of every
/// molecule.
std::vector<SampledCharge> sample_of_charges(const System& system) {
  constexpr int64_t most = 512;
  std::vector<int32_t> charged;
  for (int32_t tag = 0; tag < std::ssize(system.charge); ++tag) {
    if (system.charge[tag] != 0) charged.push_back(tag);
  }
  const Slice own = Slice::of(system.slice.ranks, charged.size());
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
        {static_cast<int32_t>(system.slice.first) + tag, own.is_whole() ? tag : system.entry[tag]});
  }
  return own.joined(sample);
}

}  // namespace

EwaldCheck::EwaldCheck(const TermContext& context, const Charges& charges, const System& system)
    : context_(context),
      slice_(system.slice),
      charges_(charges),
      sample_(context.device, sample_of_charges(system)),
      accelerations_(context.particles, 3),
      picked_(context.device, sample_.size()),
      shares_(context.device, sample_.size() * SampleEwald::shares) {}

ParticleView EwaldCheck::scratch() const {
  ParticleView view = context_.particles.view();
  view.acceleration = {accelerations_.data(), accelerations_.span().size() / 3};
  return view;
}

std::vector<Vec3d> EwaldCheck::pick(bool picks_forces) const {
  context_.device.apply_to_charges(
      {}, sample_size(),
      PickSample{scratch(), sample_.span(), context_.particles.index_of_tag(), picks_forces, picked_.data()});
  return picked_.download();
}

void EwaldCheck::take_reference(double error) {
  const Box& box = context_.particles.box(0);
  const double cutoff =
      0.499 * std::min({box.perpendicular_width(0), box.perpendicular_width(1), box.perpendicular_width(2)});
  const EwaldPlan plan = plan_ewald(charges_.census, box, cutoff, error / 50, std::span(mesh_orders).last(1));
  if (!mesh_ || mesh_->shape() != plan.shape) mesh_.emplace(context_, charges_, plan.shape);
  mesh_->queue_potential({}, plan.alpha, false);
  mesh_->queue_forces({}, {scratch()});
  // A new buffer would void every recording.
  picked_.upload(slice_.sums(pick(false)));
  context_.device.apply_to_charges(
      {}, static_cast<int32_t>(shares_.size()),
      SampleEwald{scratch(), sample_.span(), picked_.data(), context_.particles.index_of_tag(),
                  charges_.by_tag.data(), charges_.partners.view(), plan.alpha, cutoff, shares_.data()});
  reference_ = pick(true);
  const std::vector<Vec3d> shares = shares_.download();
  for (size_t share = 0; share < shares.size(); ++share)
    reference_[share / SampleEwald::shares] += shares[share];
  reference_ = slice_.sums(std::move(reference_));
}

double EwaldCheck::error_in_scratch() const {
  const std::vector<Vec3d> forces = slice_.sums(pick(true));
  double errors = 0;
  double sizes = 0;
  for (size_t k = 0; k < forces.size(); ++k) {
    errors += norm2(forces[k] - reference_[k]);
    sizes += norm2(reference_[k]);
  }
  const double floor = charges_.census.typical_force(context_.particles.box(0)) / 20;
  return std::sqrt(errors / std::max(sizes, sample_size() * square(floor)));
}

}  // namespace mote
