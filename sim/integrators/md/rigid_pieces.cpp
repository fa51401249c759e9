#include "sim/integrators/md/rigid_pieces.hpp"

#include <map>

#include "kernels/ensembles/stage_operations.hpp"
#include "sim/engine/stage_rules.hpp"
#include "sim/model/point_grid.hpp"

namespace mote {
namespace {

/// The directions along which a piece joins its own images.
class EndlessDirections {
 public:
  Vec3d across(Vec3d vector) const {
    for (const Vec3d unit : units_) vector -= unit * dot(unit, vector);
    return units_.size() == 3 ? Vec3d{} : vector;
  }

  void add(Vec3d repeat) {
    const Vec3d rest = across(repeat);
    if (norm2(rest) > 1e-12 * norm2(repeat)) units_.push_back(rest * (1 / norm(rest)));
  }

 private:
  std::vector<Vec3d> units_;
};

struct DrivenParticle {
  int32_t tag;
  std::uint8_t group;
  Vec3d position;
};

/// Returns each replica's driven particles from all ranks, in the order of their tags.
std::vector<std::vector<DrivenParticle>> driven_particles(const Engine& engine, const StageConfig& stage) {
  const ParticleView view = engine.particles().view();
  const std::vector<std::uint8_t> groups = DrivenGroups(stage, engine.system()).by_tag;
  const std::vector<int32_t> tags = download_array(engine.device(), view.tag.data(), view.count());
  const std::vector<int32_t> entries = download_array(engine.device(), view.entry, view.count());
  std::array<std::vector<double>, 3> planes;
  for (int axis = 0; axis < 3; ++axis)
    planes.at(axis) =
        download_array(engine.device(), view.position.data + axis * view.position.stride, view.count());
  std::vector<std::vector<DrivenParticle>> replicas(view.boxes.size());
  for (int32_t i = 0; i < view.count(); ++i) {
    if (const std::uint8_t group = groups[entries[i]]; group != 0)
      replicas[view.replica_of(i)].push_back({tags[i], group, {planes[0][i], planes[1][i], planes[2][i]}});
  }
  for (std::vector<DrivenParticle>& driven : replicas) {
    driven = engine.system().id_range.allgatherv(std::move(driven));
    std::ranges::sort(driven, {}, &DrivenParticle::tag);
    // Groups that are held stand still together.
    for (DrivenParticle& one : driven) one.group = std::min<size_t>(one.group, stage.move.size() + 1);
  }
  return replicas;
}

/// Two mean spacings take in a particle's nearest neighbours in any solid or molecule.
double reach_of_contact(const Engine& engine, const Box& box) {
  const double spacing = engine.system().spacing_in(box.volume());
  return std::min(2 * spacing, engine.list_cutoff());
}

/// An imposed strain carries every particle along.
Vec3d less_deformed_axes(Vec3d offset, const std::optional<DeformConfig>& deform) {
  constexpr std::array strained_axis = {0, 1, 2, 1, 2, 2};
  for (size_t k = 0; k < strained_axis.size() && deform; ++k) {
    if (deform->rates.at(k)) offset[strained_axis.at(k)] = 0;
  }
  return offset;
}

/// Each point's offset from the centre of its piece, less the part along which the piece is endless. Points
/// of one group that are nearer than `reach` are in one piece.
std::vector<Vec3d> offsets_in_pieces(const Box& box, std::span<const Vec3d> points,
                                     std::span<const std::uint8_t> groups, double reach) {
  const PointGrid grid(box, points, reach);
  std::vector<std::optional<Vec3i>> images(points.size());
  std::vector<Vec3d> offsets(points.size());
  for (int32_t first = 0; first < std::ssize(points); ++first) {
    if (images[first]) continue;
    images[first].emplace();
    std::vector<int32_t> piece = {first};
    EndlessDirections endless;
    Vec3d sum;
    for (size_t next = 0; next < piece.size(); ++next) {
      const int32_t k = piece[next];
      sum += offsets[k] = grid.at(k) + box.shift(*images[k]);
      grid.for_each_near(grid.at(k), [&](int32_t other, Vec3i image) {
        if (groups[other] != groups[k]) return;
        image = image + *images[k];
        if (!images[other]) piece.push_back(other);
        if (!images[other]) images[other] = image;
        if (*images[other] != image) endless.add(box.shift(image - *images[other]));
      });
    }
    const Vec3d center = sum * (1 / static_cast<double>(piece.size()));
    for (const int32_t k : piece) offsets[k] = endless.across(offsets[k] - center);
  }
  return offsets;
}

}  // namespace

RigidPieces::RigidPieces(const StageContext& context) : engine_(context.engine), stage_(context.stage) {
  const bool has_pressure = stage_.barostat || (stage_.minimize && stage_.minimize->box);
  if (!has_pressure || (stage_.hold.empty() && stage_.move.empty())) return;
  offsets_ = engine_.particles().add_migrating_data(sizeof(Vec3d));
  engine_.motion().offsets = offsets_;
}

void RigidPieces::measure() const {
  if (!offsets_) return;
  const ParticleView view = engine_.particles().view();
  const std::vector<std::vector<DrivenParticle>> replicas = driven_particles(engine_, stage_);
  std::vector<Vec3d> migrating_data(view.held());
  const std::vector<int32_t> tags = download_array(engine_.device(), view.tag.data(), view.held());
  for (int32_t replica = 0; replica < std::ssize(replicas); ++replica) {
    const std::vector<DrivenParticle>& driven = replicas[replica];
    std::vector<Vec3d> points;
    std::vector<std::uint8_t> groups;
    for (const DrivenParticle& one : driven) {
      points.push_back(one.position);
      groups.push_back(one.group);
    }
    const Box& box = engine_.particles().box(replica);
    const std::vector<Vec3d> offsets = offsets_in_pieces(box, points, groups, reach_of_contact(engine_, box));
    const int32_t places = view.held() / static_cast<int32_t>(replicas.size());
    for (int32_t place = 0; place < places; ++place) {
      const int32_t tag = view.is_divided ? tags[place] : place;
      const auto found = std::ranges::lower_bound(driven, tag, {}, &DrivenParticle::tag);
      if (found != driven.end() && found->tag == tag)
        migrating_data[replica * places + place] =
            less_deformed_axes(offsets[found - driven.begin()], stage_.deform);
    }
  }
  engine_.device().upload(offsets_->bytes.data(), migrating_data.data(),
                          std::span(migrating_data).size_bytes());
}

void RigidPieces::queue(AbortFlag abort_flag, const BoxStep* steps) const {
  if (!offsets_) return;
  const ParticleView view = engine_.particles().view();
  engine_.device().for_each(abort_flag, view.held(), KeepShapes{view, offsets_->as<Vec3d>(), steps});
}

void RigidPieces::persist(const ReplicaArchives& archives) const {
  if (!offsets_) return;
  const std::string name = "rigid_pieces/offsets";
  // Only the particles can give offsets to a checkpoint that has none, so its migration cannot add them.
  if (archives.restoring() && !archives.begin()->archive.has(name)) return measure();
  engine_.particles().keep(archives, name, *offsets_);
}

}  // namespace mote
