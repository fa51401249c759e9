#include "sim/builders/matter/molecule_filler.hpp"

#include <fmt/format.h>

#include "kernels/core/errors.hpp"
#include "sim/base/vectors.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/shuffle.hpp"

namespace mote {
namespace {

constexpr int most_turns = 64;

/// The most nearly cubic grid that has this many sites.
Vec3<int64_t> grid_of_sites(const Box& box, int64_t count) {
  Vec3<int64_t> grid{1, 1, 1};
  while (grid.x * grid.y * grid.z < count) {
    const auto spacing = [&](int axis) { return box.size[axis] / static_cast<double>(grid[axis] + 1); };
    ++grid[std::max({0, 1, 2}, [&](int a, int b) { return spacing(a) < spacing(b); })];
  }
  return grid;
}

/// Layers are filled in rounds, and those of one round are too far apart to touch. A rank therefore needs
/// only its own layers and a few beside them. Returns those, round by round.
std::vector<int32_t> layers_to_fill(int32_t layers, int32_t apart, WorkShare share) {
  const int32_t in_whole_periods = layers - layers % apart;
  const auto round_of = [&](int32_t z) {
    return z < in_whole_periods ? z % apart : apart + z - in_whole_periods;
  };
  std::vector<int32_t> order = indices_below(layers);
  std::ranges::stable_sort(order, {}, round_of);
  std::vector<bool> is_needed(layers);
  for (const int32_t z : std::vector(order.rbegin(), order.rend())) {
    if (!is_needed[z] && !share.has(z, layers)) continue;
    for (int32_t offset = 1 - apart; offset < apart; ++offset) {
      const int32_t beside = (z + offset + layers) % layers;
      if (round_of(beside) <= round_of(z)) is_needed[beside] = true;
    }
  }
  std::erase_if(order, [&](int32_t z) { return !is_needed[z]; });
  return order;
}

}  // namespace

MoleculeFiller::MoleculeFiller(const Box& box, std::vector<AtomSphere> molecule,
                               std::span<const AtomSphere> solute, PartRandom random, Communicator* ranks)
    : box_(box), molecule_(std::move(molecule)), random_(random), id_range_{ranks} {
  if (!solute.empty()) solute_.emplace(box, 2 * heavy_radius, static_cast<double>(solute.size()));
  for (const AtomSphere& atom : solute) solute_->add(atom.at, atom.radius);
}

/// The search stops once the overlap is deeper than `enough`.
double MoleculeFiller::overlap_of(const Placement& trial, const PlacedAtoms& atoms, double enough) const {
  double deepest = 0;
  for (size_t i = 0; i < molecule_.size() && deepest <= enough; ++i)
    deepest =
        std::max(deepest, atoms.overlap(trial.center + trial.turn(molecule_[i].at), molecule_[i].radius));
  return deepest;
}

std::optional<Placement> MoleculeFiller::best_turn(Vec3d center, int64_t priority,
                                                   const PlacedAtoms& others) const {
  uint64_t draws = priority * 2 * most_turns;
  const auto next_normals = [&] {
    return normal_vector<double>(random_words(random_.seed, RandomPurpose::molecules, draws++, random_.part));
  };
  std::optional<Placement> best;
  double least = INFINITY;
  for (int turn = 0; turn < most_turns && least > 0; ++turn) {
    // The angle of a uniform rotation is that of a uniform unit quaternion.
    const Vec3d axis = next_normals();
    Placement trial{center, {axis, 2 * std::atan2(norm(axis), next_normals().x) / radians_of(1)}, priority};
    if (solute_ && overlap_of(trial, *solute_, 0) > 0) continue;
    trial.overlap = overlap_of(trial, others, least);
    if (trial.overlap < least) std::tie(best, least) = std::pair(trial, trial.overlap);
  }
  return best;
}

std::vector<Placement> MoleculeFiller::fill(int64_t sites) const {
  const double atoms = static_cast<double>(sites) * static_cast<double>(molecule_.size());
  check_particle_count(atoms, id_range_.ranks);
  const Vec3<int64_t> grid = grid_of_sites(box_, sites);
  const auto layers = static_cast<int32_t>(grid.z);
  double reach = 0;
  for (const AtomSphere& atom : molecule_) reach = std::max(reach, 2 * (norm(atom.at) + atom.radius));
  const auto apart = static_cast<int32_t>(
      std::min<double>(layers, std::floor(reach / box_.perpendicular_width(2) * layers) + 1));

  const WorkShare share = id_range_.share();
  const Shuffle shuffle(grid.x * grid.y * grid.z, RandomPurpose::radii, random_);
  PlacedAtoms others(box_, 2 * heavy_radius, atoms / share.ranks);
  std::vector<std::vector<Placement>> by_layer(layers);
  for (const int32_t z : layers_to_fill(layers, apart, share)) {
    for (int64_t site = 0; site < grid.x * grid.y; ++site) {
      const int64_t priority = shuffle(z * grid.x * grid.y + site);
      if (priority >= sites) continue;
      Vec3d edges = Vec3<int64_t>{site % grid.x, site / grid.x, z}.as<double>();
      for (int axis = 0; axis < 3; ++axis)
        edges[axis] = (edges[axis] + 0.5) / static_cast<double>(grid[axis]);
      const std::optional<Placement> best =
          best_turn(box_.origin + box_.along_edges(edges), priority, others);
      if (!best) continue;
      for (const AtomSphere& atom : molecule_) others.add(best->center + best->turn(atom.at), atom.radius);
      if (share.has(z, layers)) by_layer[z].push_back(*best);
    }
  }
  std::vector<Placement> placed;
  for (const std::vector<Placement>& layer : by_layer)
    placed.insert(placed.end(), layer.begin(), layer.end());
  return placed;
}

int64_t MoleculeFiller::priority_bound(std::span<const Placement> places, int64_t count) const {
  int64_t bound = 0;
  for (int64_t step = int64_t{1} << 35; step > 0; step /= 2) {
    const auto is_below = [&](const Placement& place) { return place.priority < bound + step; };
    if (id_range_.allreduce_sum(std::ranges::count_if(places, is_below)) <= count) bound += step;
  }
  return bound;
}

std::vector<Placement> MoleculeFiller::fill_exactly(int64_t count) const {
  for (int64_t sites = count; sites < 8 * count + 64; sites += sites / 8 + 1) {
    std::vector<Placement> places = fill(sites);
    if (id_range_.allreduce_sum(places.size()) < count) continue;
    const int64_t bound = priority_bound(places, count);
    std::erase_if(places, [&](const Placement& place) { return place.priority >= bound; });
    return places;
  }
  throw InputError(fmt::format("the solute leaves no room for {} molecules", count));
}

std::vector<Placement> MoleculeFiller::take_ion_places(std::vector<Placement>& places, int64_t count) const {
  constexpr double radius = 2;
  const int64_t total = id_range_.allreduce_sum(places.size());
  PlacedAtoms ions(box_, 2 * radius, static_cast<double>(count));
  std::vector<Placement> taken;
  for (int64_t tried = 0, from = 0; std::ssize(taken) < count;) {
    if (tried >= total)
      throw InputError(fmt::format("there is room for only {} of the {} ions among {} molecules",
                                   taken.size(), count, total));
    const int64_t to = priority_bound(places, tried += count);
    std::vector<Placement> candidates;
    std::ranges::copy_if(places, std::back_inserter(candidates), [&](const Placement& place) {
      return place.priority >= from && place.priority < to;
    });
    candidates = id_range_.allgatherv(std::move(candidates));
    std::ranges::sort(candidates, {}, &Placement::priority);
    for (const Placement& place : candidates) {
      if (std::ssize(taken) == count || ions.overlap(place.center, radius) > 0) continue;
      ions.add(place.center, radius);
      taken.push_back(place);
    }
    from = to;
  }
  std::erase_if(places, [&](const Placement& place) {
    return std::ranges::binary_search(taken, place.priority, {}, &Placement::priority);
  });
  return taken;
}

}  // namespace mote
