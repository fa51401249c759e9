#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/room.hpp"
#include "sim/builders/parts/sampling.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

/// A unit vector at this angle to another, at any azimuth about it.
Vec3d bent(Vec3d direction, double cosine, double azimuth) {
  const Vec3d across = cross(direction, std::abs(direction.x) < 0.5 ? Vec3d{1, 0, 0} : Vec3d{0, 1, 0});
  const Vec3d first = across * (1 / norm(across));
  const Vec3d sideways = first * std::cos(azimuth) + cross(direction, first) * std::sin(azimuth);
  const Vec3d next = direction * cosine + sideways * std::sqrt(1 - square(cosine));
  return next * (1 / norm(next));
}

/// Each step is uniform over the directions that do not fold back too far. That gives a characteristic ratio
/// of (1 + <cos>) / (1 - <cos>), and keeps second neighbours apart as in a melt.
void lay_random_walks(Structure& part, const PolymersConfig& polymers, PartRandom random) {
  const Box& box = part.box.value();
  const double length = polymers.bond_length.value();
  const double widest_bend = 4 / (polymers.characteristic_ratio.value() + 1);  // Of 1 - cos.
#pragma omp parallel for if (part.size() > 10000)
  for (int64_t chain = 0; chain < std::ssize(part.position) / polymers.beads; ++chain) {
    const auto first = static_cast<uint32_t>(chain * polymers.beads);
    const RandomWords start = random.words(RandomPurpose::radii, part.id_range.first + first);
    part.position[first] =
        box.along_edges({uniform<double>(start[0]), uniform<double>(start[1]), uniform<double>(start[2])});
    Vec3d direction;
    for (uint32_t i = first + 1; i < first + polymers.beads; ++i) {
      const RandomWords words = random.words(RandomPurpose::directions, part.id_range.first + i);
      direction = i == first + 1 ? random_direction(words[0], words[1])
                                 : bent(direction, 1 - widest_bend * uniform<double>(words[0]),
                                        2 * std::numbers::pi * uniform<double>(words[1]));
      part.position[i] = part.position[i - 1] + direction * length;
    }
  }
}

/// The three factors with the least sum, largest first.
Vec3<int64_t> most_equal_factors(int64_t number) {
  Vec3<int64_t> best{number, 1, 1};
  for (int64_t z = 1; z * z * z <= number; ++z) {
    if (number % z != 0) continue;
    for (int64_t y = z; y * y * z <= number; ++y) {
      const int64_t x = number / (y * z);
      if (x * y * z == number && x + y + z < best.x + best.y + best.z) best = {x, y, z};
    }
  }
  return best;
}

/// Rows run to and fro, and each sheet retraces the one below.
Vec3<int64_t> site_along_snake(int64_t bead, Vec3<int64_t> block) {
  const int64_t sheet = block.x * block.y;
  const int64_t z = bead / sheet;
  const int64_t in_sheet = z % 2 == 0 ? bead % sheet : sheet - 1 - bead % sheet;
  const int64_t y = in_sheet / block.x;
  return {y % 2 == 0 ? in_sheet % block.x : block.x - 1 - in_sheet % block.x, y, z};
}

void lay_folded_chains(Structure& part, const PolymersConfig& polymers, double spacing) {
  const Vec3<int64_t> block = most_equal_factors(polymers.beads);
  const Vec3<int64_t> grid = polymers.grid.value_or(most_equal_factors(polymers.chains));
  const Vec3<int64_t> sites{grid.x * block.x, grid.y * block.y, grid.z * block.z};
  for (int axis = 0; axis < 3; ++axis) {
    if (block[axis] != 2 || grid[axis] != 1) continue;
    throw InputError(fmt::format(
        "the box would be only two bonds wide along {}: add chains, or give another 'grid'", "xyz"[axis]));
  }
  part.box = Box{.size = sites.as<double>() * spacing};
#pragma omp parallel for if (part.size() > 10000)
  for (int64_t own = 0; own < std::ssize(part.position) / polymers.beads; ++own) {
    const int64_t chain = part.id_range.first / polymers.beads + own;
    const Vec3<int64_t> corner{chain / (grid.y * grid.z) * block.x, chain / grid.z % grid.y * block.y,
                               chain % grid.z * block.z};
    for (int64_t bead = 0; bead < polymers.beads; ++bead) {
      const Vec3d site = (corner + site_along_snake(bead, block)).as<double>();
      part.position[own * polymers.beads + bead] = (site + Vec3d{0.5, 0.5, 0.5}) * spacing;
    }
  }
}

/// One bonded interaction for each run of `arity` beads.
void bond_along_chains(BondedList& interactions, int64_t chains, const PolymersConfig& polymers) {
  const int64_t per_chain = polymers.beads - interactions.arity + 1;
  if (per_chain <= 0) return;
  interactions.type_names = {"1"};
  interactions.type.assign(chains * per_chain, 0);
  interactions.members.reserve(interactions.size() * interactions.arity);
  for (int64_t chain = 0; chain < chains; ++chain) {
    for (int64_t bead = chain * polymers.beads; bead < chain * polymers.beads + per_chain; ++bead) {
      for (int32_t k = 0; k < interactions.arity; ++k)
        interactions.members.push_back(static_cast<int32_t>(bead + k));
    }
  }
}

void apply_pattern(Structure& part, const PolymersConfig& polymers) {
  std::vector<std::string> names;
  std::vector<int32_t> period;
  for (const BeadRunConfig& run : polymers.pattern.value()) {
    const auto label = static_cast<size_t>(std::find(names.begin(), names.end(), run.type) - names.begin());
    if (label == names.size()) {
      names.push_back(run.type);
      part.labels.push_back(parse_type_label(run.type));
    }
    period.insert(period.end(), run.count, static_cast<int32_t>(label));
  }
  part.label.resize(part.size());
  for (size_t i = 0; i < part.size(); ++i) part.label[i] = period[i % polymers.beads % period.size()];
}

}  // namespace

TypeMixture bead_shares(const PolymersConfig& polymers) {
  int64_t period = 0;
  for (const BeadRunConfig& run : polymers.pattern.value()) period += run.count;
  TypeMixture mixture;
  int64_t left_over = polymers.beads % period;
  for (const BeadRunConfig& run : *polymers.pattern) {
    const int64_t extra = std::min(left_over, run.count);
    left_over -= extra;
    const int64_t beads = polymers.beads / period * run.count + extra;
    mixture.shares.emplace_back(run.type, static_cast<double>(beads) / static_cast<double>(polymers.beads));
  }
  return mixture;
}

Structure build_polymers(const PolymersConfig& polymers, std::optional<double> mean_mass, PartRandom random,
                         Communicator* ranks) {
  const double count = static_cast<double>(polymers.chains) * static_cast<double>(polymers.beads);
  check_particle_count(count, ranks);
  Structure part;
  part.box = box_for(polymers.room, count, mean_mass);
  const double thinnest = std::min({part.box->size.x, part.box->size.y, part.box->size.z});
  if (polymers.bond_length && thinnest <= 2 * *polymers.bond_length) {
    throw InputError(fmt::format("the box is {:g} wide, and must be wider than two bonds of {:g}", thinnest,
                                 *polymers.bond_length));
  }
  const WorkShare share = IdRange{ranks}.share();
  const int64_t chains =
      share.end(static_cast<int32_t>(polymers.chains)) - share.begin(static_cast<int32_t>(polymers.chains));
  part.position.resize(chains * polymers.beads);
  part.id_range = IdRange::of(ranks, part.size());
  if (polymers.conformation == Conformation::folded) {
    lay_folded_chains(part, polymers,
                      std::pow(number_density(polymers.room.density.value(), mean_mass), -1.0 / 3));
  } else {
    lay_random_walks(part, polymers, random);
  }
  part.molecule.resize(part.size());
  for (size_t i = 0; i < part.size(); ++i)
    part.molecule[i] = (part.id_range.first + static_cast<int64_t>(i)) / polymers.beads + 1;
  bond_along_chains(part.topology.bonds, chains, polymers);
  if (polymers.angles) bond_along_chains(part.topology.angles, chains, polymers);
  if (polymers.pattern) apply_pattern(part, polymers);
  return part;
}

}  // namespace mote
