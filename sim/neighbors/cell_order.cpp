#include "sim/neighbors/cell_order.hpp"

#include <bit>

#include "kernels/core/errors.hpp"
#include "kernels/ops/registry.hpp"
#include "sim/precision.hpp"

namespace mote {
namespace {

int replica_bits(const Particles& particles) {
  return static_cast<int>(std::bit_width(static_cast<uint32_t>(particles.replicas() - 1)));
}

}  // namespace

CellOrder::CellOrder(Device& device, Particles& particles, ListRange range, Precision precision)
    : device_(device),
      particles_(particles),
      range_(range),
      precision_(precision),
      occupied_(particles.replicas()),
      built_boxes_(device, particles.replicas()),
      host_grids_(particles.replicas()),
      grids_(device, particles.replicas()),
      stale_(device, std::vector<uint32_t>(particles.replicas(), 1)),
      bounds_(device, particles.replicas()),
      keys_(device, particles.count()),
      sorted_keys_(device, particles.count()),
      indices_(device, particles.count()),
      sorted_indices_(device, particles.count()),
      reference_(device, particles.count()),
      sites_(device, size_t{2} * particles.count() *
                         with_real(precision, [](auto real) { return sizeof(Site<decltype(real)>); })) {
  for (int32_t replica = 0; replica < particles.replicas(); ++replica) {
    host_built_boxes_.push_back(particles.box(replica));
    has_open_axis_ |= !particles.box(replica).fully_periodic();
  }
}

Vec3i CellOrder::largest_tile() const {
  Vec3i largest;
  for (int32_t replica = 0; replica < particles_.replicas(); ++replica) {
    for (int axis = 0; axis < 3; ++axis) {
      const bool fixed = particles_.box(replica).periodic(axis);
      largest[axis] = std::max(largest[axis],
                               fixed ? std::min(host_grids_[replica].count[axis], block_edge) : block_edge);
    }
  }
  return largest;
}

void CellOrder::lay_out() {
  reach_ = {};
  for (const Box& box : host_built_boxes_) {
    const Vec3i reach = cell_reach(box, range_);
    for (int axis = 0; axis < 3; ++axis) reach_[axis] = std::max(reach_[axis], reach[axis]);
  }
  bool differs = false;
  for (size_t replica = 0; replica < host_grids_.size(); ++replica) {
    const CellGrid grid = lay_out_grid(host_built_boxes_[replica], occupied_[replica], range_, reach_);
    differs |= !(std::exchange(host_grids_[replica], grid) == grid);
    cell_bits_ = std::max(cell_bits_, key_bits(grid));
  }
  if (cell_bits_ + replica_bits(particles_) > 63)
    throw InputError("the replicas span too many cells together");
  if (differs) grids_.upload(host_grids_);
}

bool CellOrder::mark_deformed() {
  std::vector<uint32_t> stale = stale_.download();
  for (int32_t replica = 0; replica < particles_.replicas(); ++replica) {
    const Box& built = host_built_boxes_[replica];
    const Box& box = particles_.box(replica);
    if (Triangle::edges_of(built) == Triangle::edges_of(box) && built.origin == box.origin) continue;
    stale[replica] = 1;
    boxes_changed_ = true;
  }
  stale_.upload(stale);
  return boxes_changed_;
}

void CellOrder::persist(Archive& archive) {
  double radius = range_.radius();
  archive.keep("cells/radius", radius);
  // Another version may use another skin. Its cells then mean nothing here, and the run sorts afresh.
  if (radius != range_.radius()) return;
  archive.keep("cells/key_bits", cell_bits_);
  archive.keep_on<int64_t>(device_, "cells/keys", sorted_keys_.span());
  archive.keep_on<int32_t>(device_, "cells/reference", reference_.span());
  for (int32_t replica = 0; replica < particles_.replicas(); ++replica) {
    for (int axis = 0; axis < 3; ++axis) {
      const std::string name = "cells/occupied/" + std::to_string(replica) + "/" + "xyz"[axis];
      archive.keep(name + "_low", occupied_[replica].low[axis]);
      archive.keep(name + "_high", occupied_[replica].high[axis]);
    }
    // Before boxes could change, only the present one was kept.
    const std::string box = "cells/boxes/" + std::to_string(replica);
    if (archive.restoring() && !archive.has("cells/has_boxes")) continue;
    archive.keep(box, host_built_boxes_[replica]);
  }
  if (!archive.restoring()) return archive.put("cells/has_boxes", true);
  built_boxes_.upload(host_built_boxes_);
  lay_out();
  stale_.zero();
  is_restored_ = true;
}

bool CellOrder::prepare() {
  previous_cell_bits_ = cell_bits_;
  const std::pair shape_before(reach_, largest_tile());
  const bool boxes_differ = std::exchange(boxes_changed_, false) || (boxes_change_ && !is_restored_);
  if (boxes_differ || (has_open_axis_ && !is_restored_) || cell_bits_ == 0) {
    if (boxes_change_) particles_.read_boxes();
    const std::vector<uint32_t> stale =
        particles_.replicas() > 1 ? stale_.download() : std::vector<uint32_t>{1};
    for (int32_t replica = 0; replica < particles_.replicas(); ++replica) {
      if (stale[replica] == 0) continue;
      if (flips_) particles_.flip_box(replica);
      host_built_boxes_[replica] = particles_.box(replica);
    }
    if (has_open_axis_) {
      device_.reduce({}, particles_.per_replica(), FindBounds{particles_.view(), true}, bounds_.span());
      const std::vector<Totals> bounds = bounds_.download();
      for (size_t replica = 0; replica < stale.size(); ++replica) {
        if (stale[replica] != 0) occupied_[replica] = Bounds::from(bounds[replica]);
      }
    }
    lay_out();
  }
  is_restored_ = false;
  particles_.swap_arrays();
  return shape_before != std::pair(reach_, largest_tile());
}

void CellOrder::queue_sort() const {
  const int32_t count = particles_.count();
  device_.for_each({}, count,
                   WrapAndKey{particles_.spare_view(), grids(), stale_.span(), keys(), previous_cell_bits_,
                              cell_bits_, keys_.span(), indices_.span(), built_boxes_.span()});
  device_.sort({keys_.span(), indices_.span(), sorted_keys_.span(), sorted_indices_.span(),
                cell_bits_ + replica_bits(particles_)});
  particles_.queue_permutation(sorted_indices_.span());
  with_real(precision_, [&]<class Real>(Real) {
    device_.for_each(
        {}, count,
        RefreshSites<Real>{particles_.view(), grids(), stale_.span(), reference_.span(), sites<Real>(0)});
  });
  device_.zero(stale_.data(), stale_.span().size_bytes());
}

}  // namespace mote
