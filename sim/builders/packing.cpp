// Random sequential addition: try places in turn, and take each that is far enough from all taken before.
#include <fmt/format.h>

#include <algorithm>

#include "kernels/core/errors.hpp"
#include "kernels/physics/random.hpp"
#include "sim/builders/builders.hpp"
#include "sim/builders/room.hpp"

namespace mote {
namespace {

/// Such spheres jam when they fill 38.4% of space, and the number of tries diverges on the way there.
constexpr double fullest_packing = 0.35;

/// The points placed so far, listed by cell of a periodic box.
class PlacedPoints {
 public:
  PlacedPoints(Vec3d size, size_t count, double distance) : size_(size), distance_(distance) {
    const auto wanted = static_cast<double>(count);
    double width = std::max(distance, std::cbrt(size.x * size.y * size.z) / std::cbrt(wanted));
    Vec3d cells;
    do {  // A thin box would get far more cells than points.
      for (int axis = 0; axis < 3; ++axis) cells[axis] = std::max(1.0, std::floor(size[axis] / width));
      width *= 1.25;
    } while (cells.x * cells.y * cells.z > wanted);
    cells_ = cells.as<int64_t>();
    cells_per_length_ = {cells.x / size.x, cells.y / size.y, cells.z / size.z};
    newest_in_cell_.assign(cells_.x * cells_.y * cells_.z, -1);
    points_.reserve(count);
  }

  bool has_room_at(Vec3d point) const {
    // Most tries fail, and most of those in their own cell.
    if (!is_clear(index_of(cell_of(point)), point)) return false;
    const Vec3d reach{distance_, distance_, distance_};
    const Vec3<int64_t> first = cell_of(point - reach);
    const Vec3<int64_t> last = cell_of(point + reach);
    for (int64_t z = first.z; z <= last.z; ++z) {
      for (int64_t y = first.y; y <= last.y; ++y) {
        for (int64_t x = first.x; x <= last.x; ++x) {
          if (!is_clear(index_of({x, y, z}), point)) return false;
        }
      }
    }
    return true;
  }

  void add(Vec3d point) {
    int32_t& newest = newest_in_cell_[index_of(cell_of(point))];
    points_.push_back({point, newest});
    newest = static_cast<int32_t>(points_.size() - 1);
  }

 private:
  struct Point {
    Vec3d position;
    int32_t older_in_cell;
  };

  Vec3<int64_t> cell_of(Vec3d point) const {
    return Vec3d{std::floor(point.x * cells_per_length_.x), std::floor(point.y * cells_per_length_.y),
                 std::floor(point.z * cells_per_length_.z)}
        .as<int64_t>();
  }

  int64_t index_of(Vec3<int64_t> cell) const {
    const auto wrapped = [](int64_t i, int64_t count) {
      return i >= 0 && i < count ? i : (i + 2 * count) % count;
    };
    return wrapped(cell.x, cells_.x) +
           cells_.x * (wrapped(cell.y, cells_.y) + cells_.y * wrapped(cell.z, cells_.z));
  }

  bool is_clear(int64_t cell, Vec3d point) const {
    const auto nearest = [](double apart, double length) {
      return std::min(std::abs(apart), length - std::abs(apart));
    };
    for (int32_t i = newest_in_cell_[cell]; i >= 0; i = points_[i].older_in_cell) {
      const Vec3d apart = points_[i].position - point;
      const Vec3d gap{nearest(apart.x, size_.x), nearest(apart.y, size_.y), nearest(apart.z, size_.z)};
      if (norm2(gap) < square(distance_)) return false;
    }
    return true;
  }

  Vec3d size_;
  double distance_;
  Vec3<int64_t> cells_;
  Vec3d cells_per_length_;
  std::vector<int32_t> newest_in_cell_;
  std::vector<Point> points_;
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
                    "stops at {:g}%: keep "
                    "min_distance below {:.4g}, lower the density, or melt a lattice",
                    100 * filled, 100 * fullest_packing, distance * std::cbrt(fullest_packing / filled)));
  }
}

Vec3d trial_point(const Box& box, PartRandom random, uint64_t attempt) {
  const RandomWords words = random_words(random.seed, RandomPurpose::radii, attempt, random.part);
  return box.along_edges({uniform<double>(words[0]), uniform<double>(words[1]), uniform<double>(words[2])});
}

std::vector<Vec3d> packed_points(const Box& box, size_t count, double distance, PartRandom random) {
  constexpr size_t batch = 1 << 14;
  // A small or thin box can jam early. At the fullest packing, about 100 tries in this many succeed.
  constexpr uint64_t tries_between_checks = 1 << 20;
  constexpr size_t least_progress = 5;

  PlacedPoints placed(box.size, count, distance);
  std::vector<Vec3d> points;
  points.reserve(count);
  std::vector<uint8_t> may_fit(batch);
  size_t at_last_check = 0;
  for (uint64_t tries = 0; points.size() < count; tries += batch) {
    if (tries > 0 && tries % tries_between_checks == 0) {
      if (points.size() < at_last_check + least_progress) {
        throw InputError(
            fmt::format("only {} of the {} particles found room: lower min_distance or the density",
                        points.size(), count));
      }
      at_last_check = points.size();
    }
    // Threads only rule out places that are already taken, so the result is that of trying them in turn.
#pragma omp parallel for if (count > 10000)
    for (size_t k = 0; k < batch; ++k)
      may_fit[k] = placed.has_room_at(trial_point(box, random, tries + k)) ? 1 : 0;
    for (size_t k = 0; k < batch && points.size() < count; ++k) {
      if (may_fit[k] == 0) continue;
      const Vec3d point = trial_point(box, random, tries + k);
      if (!placed.has_room_at(point)) continue;
      placed.add(point);
      points.push_back(point);
    }
  }
  return points;
}

}  // namespace

Structure build_packing(const PackingConfig& packing, std::optional<double> mean_mass, PartRandom random) {
  check_particle_count(static_cast<double>(packing.count));
  const Box box = box_for(packing.room, static_cast<double>(packing.count), mean_mass);
  check_packing_fits(packing, box);
  Structure part;
  part.box = box;
  if (packing.min_distance > 0) {
    part.position = packed_points(box, packing.count, packing.min_distance, random);
    return part;
  }
  part.position.resize(packing.count);
#pragma omp parallel for if (packing.count > 10000)
  for (int64_t i = 0; i < packing.count; ++i) part.position[i] = trial_point(box, random, i);
  return part;
}

}  // namespace mote
