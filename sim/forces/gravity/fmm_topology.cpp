#include "sim/forces/gravity/fmm_topology.hpp"

#include "kernels/fmm/passes.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

FmmTopology::FmmTopology(Device& device, const Softenings& softenings, const System& system)
    : RadixLevels(device, system.size(), fmm::leaf_bodies * 128),
      device_(device),
      count_(system.size()),
      reaches_(fmm::max_kinds),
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
}

std::optional<int32_t> FmmTopology::sort_and_mark(fmm::MakeKeys keying, bool with_fine_keys) {
  const auto make_keys = [&](bool fine, std::span<const int32_t> in_order) {
    keying.fine = fine;
    keying.order = in_order;
    device_.run_fmm({}, count_, keying);
  };
  make_keys(with_fine_keys, {});
  sort();
  if (with_fine_keys) {
    make_keys(false, keep_order());
    sort();
    make_keys(true, order());
  }
  const Marks marks = mark(kinds_, with_fine_keys);
  return !marks.has_ties || with_fine_keys ? std::optional(marks.leaves) : std::nullopt;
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

  const fmm::MakeKeys keying{particles, kinds_, box.low,         std::isnormal(extent) ? 1 / extent : 0,
                             false,     {},     unsorted_keys(), indices()};
  std::optional<int32_t> found = sort_and_mark(keying, false);
  const int32_t leaves = found ? *found : sort_and_mark(keying, true).value();
  const fmm::Numbering numbering = number(leaves);
  device_.run_fmm({}, leaves,
                  fmm::ConnectCells{ranks(), numbering, cells_.make_room(first_cell(levels()) + 1)});
}

}  // namespace mote
