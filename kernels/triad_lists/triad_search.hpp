// The search for a triad's neighbours. Each back end has its own loop over the candidates that this yields.
#pragma once

#include "kernels/triad_lists/triads.hpp"

namespace mote {

/// Builds the lists of the stale replicas. There is an element for each list.
struct SearchTriads {
  AbortFlag overflow;
  TriadTables tables;
};

/// A row and its images along x make one endless sequence of triads. This is a stretch of that.
struct RowStretch {
  int32_t first_slot = 0, slots = 0;  ///< Of the whole row.
  int32_t begin = 0, length = 0;      ///< The beginning is counted from the first slot.
  uint32_t images = 0;                ///< An entry for slot 0 in the image where the stretch begins.

  MOTE_HOST_DEVICE uint32_t entry(int32_t k) const {
    uint32_t image = images;
    for (k += begin; k >= slots; k -= slots) image += TriadEntry::make(0, {1, 0, 0});
    return image + static_cast<uint32_t>(first_slot + k);
  }
};

class TriadSearch {
 public:
  MOTE_HOST_DEVICE TriadSearch(const TriadTables& tables, int32_t list)
      : tables_(tables),
        replica_(tables.replica_of(list)),
        first_(replica_ * tables.triads),
        head_(tables.heads[list]),
        own_(tables.sorted_references.anchors[first_ + head_.slot]),
        offsets_{tables.sorted_references.arms[0][first_ + head_.slot].offset,
                 tables.sorted_references.arms[1][first_ + head_.slot].offset} {
    const TriadState& state = tables.states[replica_];
    edges_ = state.built_edges;
    rows_ = {1, state.rows_y, state.rows_z};
    reach_ = tables.radius + head_.extent + tables.margin();
    to_edges_ = state.to_built_edges;
    const Vec3f per_length{
        std::sqrt(norm2(Vec3f{to_edges_.diagonal.x, to_edges_.above.x, to_edges_.above.y})),
        std::sqrt(norm2(Vec3f{0, to_edges_.diagonal.y, to_edges_.above.z})), to_edges_.diagonal.z};
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const float span = (reach_ + std::bit_cast<float>(state.largest_extent)) * per_length[axis];
      fits_ &= span < Fractions<float>::most_images - 0.01F;
      const auto rows = static_cast<float>(rows_[axis]);
      lowest_[axis] = static_cast<int32_t>(std::floor((fraction(axis) - span) * rows));
      spanned_[axis] = static_cast<int32_t>(std::floor((fraction(axis) + span) * rows)) + 1 - lowest_[axis];
    }
  }

  /// Whether an entry can name every image that is within reach.
  MOTE_HOST_DEVICE bool fits() const { return fits_; }
  MOTE_HOST_DEVICE int32_t partners() const { return head_.partners; }
  MOTE_HOST_DEVICE int32_t stretches() const { return spanned_.y * spanned_.z; }

  MOTE_HOST_DEVICE uint32_t partner_entry(int32_t k) const {
    const TriadPartner partner = tables_.partners.items[head_.first_partner + k];
    const TriadReference& other = tables_.references[first_ + partner.triad];
    const Vec3f own = partner.own_atom == 0 ? Vec3f{} : partner.own_atom == 1 ? offsets_[0] : offsets_[1];
    const Vec3f separation = edges_(own_.at - other.at) + own - other.offset(partner.its_atom);
    const Vec3f edges = to_edges_.times(separation);
    return TriadEntry::make(tables_.slots[first_ + partner.triad],
                            Vec3f{std::rint(edges.x), std::rint(edges.y), std::rint(edges.z)}.as<int32_t>());
  }

  /// Returns the part of the kth nearby row that can hold neighbours.
  MOTE_HOST_DEVICE RowStretch stretch(int32_t k) const {
    const int32_t layer = floor_quotient(k, spanned_.y);
    const Vec3i cell = lowest_ + Vec3i{0, k - layer * spanned_.y, layer};
    const Vec3i across{0, floor_quotient(cell.y, rows_.y), floor_quotient(cell.z, rows_.z)};
    const int32_t row =
        tables_.states[replica_].row_at(cell.y - across.y * rows_.y, cell.z - across.z * rows_.z);
    const float reach =
        reach_ + std::bit_cast<float>(tables_.row_extents[replica_ * tables_.most_rows + row]);
    const Interval y = across_row(cell.y, 1);
    const Interval z = across_row(cell.z, 2);
    const float chord2 = square(reach) - square((z * edges_.diagonal.z).nearest()) -
                         square((y * edges_.diagonal.y + z * edges_.above.z).nearest());
    if (chord2 <= 0) return {};
    const Interval shear = y * edges_.above.x + z * edges_.above.y;
    const float per_length = to_edges_.diagonal.x;
    const float most = Fractions<float>::most_images;
    const float low = fraction(0) - least(most, (std::sqrt(chord2) + shear.high) * per_length);
    const float high = fraction(0) + least(most - 0.005F, (std::sqrt(chord2) - shear.low) * per_length);
    const Vec3i image{static_cast<int32_t>(std::floor(low)), across.y, across.z};
    const int32_t* starts = tables_.row_starts + replica_ * (tables_.most_rows + 1) + row;
    RowStretch found{starts[0], starts[1] - starts[0], 0, 0, TriadEntry::make(0, image)};
    found.begin = count_before(found, low);
    found.length = count_before(found, high) - found.begin +
                   (static_cast<int32_t>(std::floor(high)) - image.x) * found.slots;
    found.length = found.length > 0 ? found.length : 0;
    return found;
  }

  /// Returns the square of the least distance between the two triads' atoms, or infinity if no force joins
  /// them.
  MOTE_HOST_DEVICE float gap2(uint32_t entry, const TriadAnchor<float>& other, Vec3f second,
                              Vec3f third) const {
    const Vec3f d = edges_(own_.at - other.at - TriadEntry::shift<float>(entry));

    const auto from = [&](Vec3f r) {
      return least(norm2(r), least(norm2(r + offsets_[0]), norm2(r + offsets_[1])));
    };
    const float found = least(from(d), least(from(d - second), from(d - third)));
    return TriadTypes::interact(own_.types, other.types) ? found : std::numeric_limits<float>::infinity();
  }

  MOTE_HOST_DEVICE const TriadAnchor<float>& anchor_of(uint32_t entry) const {
    return tables_.sorted_references.anchors[first_ + TriadEntry::slot(entry)];
  }
  MOTE_HOST_DEVICE const TriadArm<float>& arm_of(uint32_t entry, int arm) const {
    return tables_.sorted_references.arms[arm][first_ + TriadEntry::slot(entry)];
  }

 private:
  static constexpr auto edge = static_cast<float>(Fractions<float>::edge);

  struct Interval {
    float low, high;

    MOTE_HOST_DEVICE Interval operator*(float factor) const {
      return factor < 0 ? Interval{high * factor, low * factor} : Interval{low * factor, high * factor};
    }
    MOTE_HOST_DEVICE Interval operator+(Interval other) const { return {low + other.low, high + other.high}; }
    MOTE_HOST_DEVICE float nearest() const { return low > 0 ? low : high < 0 ? -high : 0; }
  };

  /// Each form is one instruction on its own device.
  MOTE_HOST_DEVICE static float least(float a, float b) {
#ifdef __CUDA_ARCH__
    return fminf(a, b);
#else
    return a < b ? a : b;
#endif
  }
  MOTE_HOST_DEVICE float fraction(int axis) const { return static_cast<float>(own_.at[axis]) * (1 / edge); }

  /// Returns where a row's triads can lie, relative to this one, in Fractions.
  MOTE_HOST_DEVICE Interval across_row(int32_t cell, int axis) const {
    const float width = edge * reciprocal(static_cast<float>(rows_[axis]));
    const float low = static_cast<float>(cell) * width - static_cast<float>(own_.at[axis]);
    return {low, low + width};
  }

  /// Counts the row's triads that lie before the fractional part of x.
  MOTE_HOST_DEVICE int32_t count_before(const RowStretch& row, float x) const {
    const auto limit = static_cast<uint32_t>((x - std::floor(x)) * edge);
    const TriadAnchor<float>* anchors = tables_.sorted_references.anchors + first_ + row.first_slot;
    int32_t begin = 0;
#ifdef __CUDA_ARCH__
    for (int32_t end = row.slots; begin < end;) {
      const int32_t middle = (begin + end) / 2;
      const bool is_before = anchors[middle].at.x < limit;
      begin = is_before ? middle + 1 : begin;
      end = is_before ? end : middle;
    }
#else
    // No branch depends on a position, since a CPU would mispredict half of those.
    for (int32_t left = row.slots; left > 0; left /= 2)
      begin += (left + 1) / 2 & -static_cast<int32_t>(anchors[begin + (left - 1) / 2].at.x < limit);
#endif
    return begin;
  }

  const TriadTables& tables_;
  int32_t replica_, first_;
  ListHead head_;
  TriadAnchor<float> own_;
  std::array<Vec3f, triad_atoms - 1> offsets_;
  FractionEdges<float> edges_, to_edges_;
  float reach_;  ///< From the first atom to any of a neighbour's.
  Vec3i rows_, lowest_, spanned_;
  bool fits_ = true;
};

/// Halts for the host, which makes room for a list of this length, or reports that the box is too thin.
MOTE_HOST_DEVICE void report_unfit_list(const SearchTriads& op, const TriadSearch& search, int32_t length) {
  if (!search.fits()) atomic_or(op.tables.census->is_too_thin, 1);
  atomic_max(op.tables.census->longest_list, length);
  op.overflow.halt(Halt::overflow);
}

}  // namespace mote
