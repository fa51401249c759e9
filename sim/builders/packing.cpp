// Random sequential addition: try places in turn, and take each that is far enough from all taken before.
#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/math/random.hpp"
#include "sim/builders/assemble.hpp"
#include "sim/builders/parts/builders.hpp"
#include "sim/builders/parts/periodic_bonds.hpp"
#include "sim/builders/parts/placed_atoms.hpp"
#include "sim/builders/parts/placement.hpp"
#include "sim/builders/parts/room.hpp"
#include "sim/structure/type_table.hpp"

namespace mote {
namespace {

/// Such spheres jam when they fill 38.4% of space, and the number of tries diverges on the way there.
constexpr double fullest_packing = 0.35;

/// The points placed so far, by cell of a periodic box. The search waits on memory, so a cell holds its
/// points itself, as floats within one cache line. Each rank has a run of the cells, and takes the rest to be
/// empty.
class PlacedPoints {
 public:
  PlacedPoints(Vec3d size, size_t count, double distance, WorkShare share = {}) {
    constexpr double points_per_cell = 2;
    const double wanted = std::max(1.0, static_cast<double>(count) / points_per_cell);
    double width = std::max(1.001 * distance, std::cbrt(size.x * size.y * size.z) / std::cbrt(wanted));
    Vec3d cells;
    do {  // A thin box would get far more cells than points.
      for (int axis = 0; axis < 3; ++axis) cells[axis] = std::max(1.0, std::floor(size[axis] / width));
      width *= 1.25;
    } while (cells.x * cells.y * cells.z > wanted);
    counts_ = cells.as<int32_t>();
    width_ = {size.x / cells.x, size.y / cells.y, size.z / cells.z};
    // The floats' rounding must not let a point in too close.
    reach_ = distance + 0x1p-22 * std::max({width_.x, width_.y, width_.z});
    const auto all = static_cast<int32_t>(cells.x * cells.y * cells.z);
    first_cell_ = share.begin(all);
    cells_.resize(share.end(all) - first_cell_);
  }

  bool has_room_at(Vec3d point) const {
    const Vec3i own_cell = cell_of(point);
    // Most tries fail, and most of those in their own cell, which so comes first.
    std::array<std::array<Step, 3>, 3> steps;
    Vec3i reached;
    for (int axis = 0; axis < 3; ++axis) {
      const int32_t cell = own_cell[axis];
      const double width = width_[axis];
      const double within = point[axis] - cell * width;
      int32_t& count = reached[axis];
      steps[axis][count++] = {cell, within};
      if (within < reach_) steps[axis][count++] = {cell > 0 ? cell - 1 : counts_[axis] - 1, within + width};
      if (width - within < reach_)
        steps[axis][count++] = {cell + 1 < counts_[axis] ? cell + 1 : 0, within - width};
    }
    for (const Step& z : std::span(steps[2]).first(reached.z)) {
      for (const Step& y : std::span(steps[1]).first(reached.y)) {
        for (const Step& x : std::span(steps[0]).first(reached.x)) {
          if (!is_clear(index_of({x.cell, y.cell, z.cell}), {x.within, y.within, z.within})) return false;
        }
      }
    }
    return true;
  }

  void add(Vec3d point) {
    const Vec3i own_cell = cell_of(point);
    const size_t index = index_of(own_cell);
    if (index >= cells_.size()) return;
    if (cells_[index].count == Cell::capacity) {
      full_cells_.push_back(cells_[index]);
      cells_[index] = {.older = static_cast<int32_t>(full_cells_.size() - 1)};
    }
    Cell& cell = cells_[index];
    cell.points[cell.count++] =
        (point - Vec3d{own_cell.x * width_.x, own_cell.y * width_.y, own_cell.z * width_.z}).as<float>();
  }

  void prefetch(Vec3d point) const {
    if (const size_t index = index_of(cell_of(point)); index < cells_.size())
      __builtin_prefetch(&cells_[index]);
  }

 private:
  struct alignas(64) Cell {
    static constexpr int32_t capacity = 4;
    std::array<Vec3f, capacity> points;  ///< From the cell's corner.
    int32_t count = 0;
    int32_t older = -1;  ///< In `full_cells_`.
  };
  /// A cell along one axis, and where the point lies from its corner.
  struct Step {
    int32_t cell;
    double within;
  };

  Vec3i cell_of(Vec3d point) const {
    const Vec3i cell = Vec3d{point.x / width_.x, point.y / width_.y, point.z / width_.z}.as<int32_t>();
    return {std::min(cell.x, counts_.x - 1), std::min(cell.y, counts_.y - 1),
            std::min(cell.z, counts_.z - 1)};
  }

  size_t index_of(Vec3i cell) const {
    return cell.x + counts_.x * (cell.y + int64_t{counts_.y} * cell.z) - first_cell_;
  }

  bool is_clear(size_t index, Vec3d point) const {
    if (index >= cells_.size()) return true;
    for (const Cell* cell = &cells_[index];; cell = &full_cells_[cell->older]) {
      for (int32_t k = 0; k < cell->count; ++k) {
        const Vec3d gap = cell->points[k].as<double>() - point;
        if (gap.x * gap.x + gap.y * gap.y + gap.z * gap.z < reach_ * reach_) return false;
      }
      if (cell->older < 0) return true;
    }
  }

  Vec3i counts_;
  Vec3d width_;
  double reach_;
  size_t first_cell_;
  std::vector<Cell> cells_, full_cells_;
};

/// A part's positions as assemble_system() will leave them.
std::vector<Vec3d> final_positions(Structure part, const PartConfig& recipe, const TypeTable& types,
                                   const std::optional<Box>& box) {
  if (part.box && box && part.box->size == box->size) {
    apply_images(part, *box);
  } else if (part.box) {
    make_molecules_whole(part);
  }
  if (!recipe.rotate.empty()) {
    const std::vector<TypeConfig> declared = types.declared_for_each(part.labels);
    std::vector<double> masses(part.size());
    for (size_t i = 0; i < part.size(); ++i)
      masses[i] = part.mass_of(i, declared[part.label[i]].mass).value_or(1);
    part.velocity.resize(part.size());
    rotate_part(part, masses, recipe.rotate);
  }
  return std::move(part.position);
}

/// The particles that are in the way of a random part. Each rank knows its own id range of them.
class EarlierParts {
 public:
  /// `room` is the box of the part that comes next, before its modifiers. Throws InputError.
  EarlierParts(const Config& config, std::span<const Structure> earlier, const TypeTable& types,
               const Box& room)
      : radius_(config.system[earlier.size()].random.value().min_distance / 2) {
    const PartConfig& recipe = config.system[earlier.size()];
    // An orbit sets the parts' distance itself.
    if (earlier.empty() || radius_ == 0 || recipe.orbit) return;
    const Vec3d copies = recipe.replicate.as<double>();
    Box own{recipe.position, {room.size.x * copies.x, room.size.y * copies.y, room.size.z * copies.z}};
    own.boundary = boundaries_of(config.box);
    std::vector<Structure> boxes;
    for (const Structure& part : earlier)
      boxes.push_back({.box = part.box, .knows_boundaries = part.knows_boundaries});
    boxes.push_back({.box = own});
    Box box = box_of_parts(config.box, boxes).value();

    // What lies along an open axis must not be folded back into the box.
    const Vec3d reach = Vec3d{1, 1, 1} * (2 * radius_ + (recipe.rotate.empty() ? 0 : norm(own.size)));
    const Vec3d low = own.origin - reach;
    const Vec3d high = own.origin + own.size + reach;
    std::vector<Vec3d> near;
    for (size_t index = 0; index < earlier.size(); ++index) {
      if (config.system[index].orbit) continue;
      for (const Vec3d at : final_positions(earlier[index], config.system[index], types, box)) {
        bool is_near = true;
        for (int axis = 0; axis < 3; ++axis)
          is_near &= box.periodic(axis) || (at[axis] > low[axis] && at[axis] < high[axis]);
        if (is_near) near.push_back(at);
      }
    }
    if (near.empty()) return;
    if (!recipe.rotate.empty())
      throw InputError(
          "min_distance cannot be kept from the earlier parts if this one is rotated among them");
    for (int axis = 0; axis < 3; ++axis) {
      if (box.periodic(axis)) continue;
      box.origin[axis] = low[axis];
      box.size[axis] = high[axis] - low[axis];
      box.boundary[axis] = Boundary::periodic;
    }
    atoms_.emplace(box, 2 * radius_, static_cast<double>(near.size()));
    for (const Vec3d at : near) atoms_->add(at, radius_);
    check_particle_count(copies.x * copies.y * copies.z);
    for (int64_t copy = 0; copy < recipe.replicate.x * recipe.replicate.y * recipe.replicate.z; ++copy) {
      const Vec3<int64_t> place{copy % recipe.replicate.x, copy / recipe.replicate.x % recipe.replicate.y,
                                copy / recipe.replicate.x / recipe.replicate.y};
      offsets_.push_back(recipe.position + room.along_edges(place.as<double>()));
    }
  }

  /// Whether a point of the room, and each copy that `replicate` makes of it, is min_distance from them all.
  bool leave_room_at(Vec3d point) const {
    return std::ranges::all_of(offsets_,
                               [&](Vec3d offset) { return atoms_->overlap(point + offset, radius_) == 0; });
  }

 private:
  double radius_;
  std::vector<Vec3d> offsets_;  ///< From the room to each of its copies in the system.
  std::optional<PlacedAtoms> atoms_;
};

void check_packing_fits(const PackingConfig& packing, const Box& box) {
  const double distance = packing.min_distance;
  const double thinnest = std::min({box.size.x, box.size.y, box.size.z});
  if (distance > thinnest) {
    throw InputError(fmt::format("min_distance is {:g}, but the box is only {:g} wide", distance, thinnest));
  }
  const double filled =
      static_cast<double>(packing.count) * std::numbers::pi / 6 * std::pow(distance, 3) / box.volume();
  if (filled > fullest_packing) {
    throw InputError(
        fmt::format("spheres of diameter min_distance would fill {:.3g}% of the box, and random packing "
                    "stops at {:g}%: keep min_distance below {:.4g}, lower the density, or melt a lattice",
                    100 * filled, 100 * fullest_packing, distance * std::cbrt(fullest_packing / filled)));
  }
}

Vec3d trial_point(const Box& box, PartRandom random, uint64_t attempt) {
  const RandomWords words = random_words(random.seed, RandomPurpose::radii, attempt, random.part);
  return box.along_edges({uniform<double>(words[0]), uniform<double>(words[1]), uniform<double>(words[2])});
}

/// Fills in the positions of the part's id range.
void pack_points(Structure& part, double distance, const EarlierParts& earlier, PartRandom random) {
  const Box& box = part.box.value();
  const size_t count = part.total();
  constexpr size_t tries_per_round = 1 << 10;
  constexpr size_t prefetched = 16;
  // A small or thin box can jam early. At the fullest packing, over 100 tries in this many succeed.
  constexpr uint64_t tries_between_checks = 1 << 20;
  constexpr size_t least_progress = 5;

  PlacedPoints placed(box.size, count, distance, part.id_range.share());
  size_t found = 0;
  std::vector<Vec3d> trials(tries_per_round);
  std::vector<uint32_t> is_blocked(tries_per_round);
  size_t at_last_check = 0;
  for (uint64_t tries = 0; found < count; tries += tries_per_round) {
    if (tries > 0 && tries % tries_between_checks == 0) {
      if (found < at_last_check + least_progress) {
        throw InputError(fmt::format(
            "only {} of the {} particles found room: lower min_distance or the density", found, count));
      }
      at_last_check = found;
    }
    // Threads only rule out places that are already taken, so the result is that of trying them in turn.
#pragma omp parallel for if (count > 10000)
    for (size_t first = 0; first < tries_per_round; first += prefetched) {
      for (size_t k = first; k < first + prefetched; ++k) {
        trials[k] = trial_point(box, random, tries + k);
        placed.prefetch(trials[k]);
      }
      for (size_t k = first; k < first + prefetched; ++k)
        is_blocked[k] =
            static_cast<uint32_t>(!placed.has_room_at(trials[k]) || !earlier.leave_room_at(trials[k]));
    }
    if (Communicator* ranks = part.id_range.ranks)
      ranks->allreduce_words(std::as_writable_bytes(std::span(is_blocked)), sizeof(uint32_t));
    PlacedPoints newest(box.size, tries_per_round, distance);
    for (size_t k = 0; k < tries_per_round && found < count; ++k) {
      if (is_blocked[k] != 0 || !newest.has_room_at(trials[k])) continue;
      newest.add(trials[k]);
      placed.add(trials[k]);
      if (const size_t own = found++ - part.id_range.first; own < part.size()) part.position[own] = trials[k];
    }
  }
}

}  // namespace

Structure build_packing(const Config& config, std::span<const Structure> earlier, const TypeTable& types,
                        std::optional<double> mean_mass, Communicator* ranks) {
  const PackingConfig& packing = config.system[earlier.size()].random.value();
  const PartRandom random = PartRandom::of(config, earlier.size());
  check_particle_count(static_cast<double>(packing.count), ranks);
  const Box box = box_for(packing.room, static_cast<double>(packing.count), mean_mass);
  check_packing_fits(packing, box);
  Structure part{.box = box};
  const WorkShare share = IdRange{ranks}.share();
  const auto count = static_cast<int32_t>(packing.count);
  part.position.resize(share.end(count) - share.begin(count));
  part.id_range = IdRange::of(ranks, part.size());
  if (packing.min_distance > 0) {
    pack_points(part, packing.min_distance, EarlierParts(config, earlier, types, box), random);
    return part;
  }
#pragma omp parallel for if (count > 10000)
  for (size_t i = 0; i < part.size(); ++i)
    part.position[i] = trial_point(box, random, part.id_range.first + i);
  return part;
}

}  // namespace mote
