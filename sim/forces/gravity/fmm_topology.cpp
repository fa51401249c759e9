#include "sim/forces/gravity/fmm_topology.hpp"

#include "kernels/fmm/passes.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

FmmTopology::FmmTopology(Device& device, const Softenings& softenings, const System& system)
    : device_(device),
      count_(system.size()),
      reaches_(fmm::max_kinds),
      keys_(device, count_),
      softening_of_type_(device, softenings.eps.size()) {
  const std::vector<double>& distinct = softenings.distinct;
  std::vector<int32_t> indices;
  for (const double eps : softenings.eps)
    indices.push_back(std::lower_bound(distinct.begin(), distinct.end(), eps) - distinct.begin());
  softening_of_type_.upload(indices);
  kinds_.softening_of_type = softening_of_type_.span();
  std::array<int64_t, fmm::max_kinds> members{};
  for (int32_t tag = 0; tag < count_; ++tag) {
    const int kind = 2 * indices[system.type[tag]] + (system.mass[tag] > 0 ? 0 : 1);
    ++members.at(kind);
    reaches_[kind] = softenings.reach(system.type[tag]);
  }
  constexpr int64_t share_for_whole_leaves = 16;
  for (int kind = 0; kind < fmm::max_kinds; ++kind) {
    kinds_.leaf_size.at(kind) = std::clamp<int64_t>(
        fmm::leaf_bodies * share_for_whole_leaves * members.at(kind) / count_, 1, fmm::leaf_bodies);
  }
  constexpr int64_t most_on_top = 128;
  while ((fmm::leaf_bodies * most_on_top << fmm::level_bits * (levels_ - 1)) < count_) ++levels_;
}

std::optional<int32_t> FmmTopology::sort_and_mark(fmm::MakeKeys keying, bool with_fine_keys) {
  const auto make_keys = [&](bool fine, std::span<const int32_t> order) {
    keying.fine = fine;
    keying.order = order;
    device_.run_fmm({}, count_, keying);
  };
  const auto sort = [&] {
    device_.sort({keys_.span(), indices_.span(), sorted_keys_.span(), order_.span()});
  };
  make_keys(with_fine_keys, {});
  sort();
  if (with_fine_keys) {
    std::swap(indices_, order_);
    make_keys(false, indices_.span());
    sort();
    make_keys(true, order_.span());
  }
  std::array<uint32_t, 2> outcome{};
  device_.zero(leaves_before_.data() + count_, sizeof(outcome));
  device_.run_fmm({}, count_,
                  fmm::MarkCells{sorted_keys_.span(), keys_.first(with_fine_keys ? count_ : 0), kinds_,
                                 levels_, ranks_.span(), leaves_before_.span()});
  device_.exclusive_scan(leaves_before_.first(count_ + 1));
  device_.download(outcome.data(), leaves_before_.data() + count_, sizeof(outcome));
  return outcome[1] == 0 || with_fine_keys ? std::optional<int32_t>(outcome[0]) : std::nullopt;
}

void FmmTopology::build(const ParticleView& particles) {
  device_.reduce({}, count_, FindBounds{particles}, bounds_.span());
  const Bounds box = Bounds::from(bounds_.download(0));
  const Vec3d size = box.high - box.low;
  const double extent = std::max({size.x, size.y, size.z}) * (1 + 1e-12);
  const double span = extent + *std::max_element(reaches_.begin(), reaches_.end());
  per_length_ = span > 0 ? std::ldexp(1.0, 20 - std::ilogb(span)) : 1;
  middle_ = box.center();
  for (int kind = 0; kind < fmm::max_kinds; ++kind)
    kinds_.softening.at(kind) = static_cast<float>(reaches_[kind] * per_length_);

  const fmm::MakeKeys keying{particles, kinds_, box.low,      std::isnormal(extent) ? 1 / extent : 0,
                             false,     {},     keys_.span(), indices_.span()};
  std::optional<int32_t> found = sort_and_mark(keying, false);
  const int32_t leaves = found ? *found : sort_and_mark(keying, true).value();
  const fmm::Numbering numbering{levels_, leaves, first_bodies_.make_room(leaves + 1),
                                 upper_.make_room(static_cast<size_t>(levels_ - 1) * leaves + 1)};
  device_.run_fmm({}, count_ + 1, fmm::ListLeaves{ranks_.span(), leaves_before_.span(), numbering});
  device_.exclusive_scan(numbering.upper);
  device_.run_fmm({}, levels_ + 1, fmm::FindLevelStarts{numbering, starts_.span()});
  level_starts_ = starts_.download();
  device_.run_fmm({}, leaves,
                  fmm::ConnectCells{ranks_.span(), numbering, cells_.make_room(first_cell(levels_) + 1)});
}

}  // namespace mote
