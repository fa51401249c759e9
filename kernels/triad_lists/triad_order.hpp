// Every step packs the triads' positions and tests their displacements. The operations of a build follow, and
// return at once unless that test has failed, so a build needs nothing from the host.
#pragma once

#include "kernels/neighbors/binning.hpp"
#include "kernels/triad_lists/triads.hpp"

namespace mote {

/// Holds a triad's atoms in one image.
struct WholeTriad {
  TriadMembers indices;
  Vec3d first;
  std::array<Vec3d, triad_atoms - 1> offsets{};

  MOTE_HOST_DEVICE WholeTriad(const ParticleView& particles, const TagIndex& index_of_tag, int32_t replica,
                              const TriadMembers& members)
      : indices(members) {
    MOTE_UNROLL
    for (int32_t& index : indices.tags)
      index = index < 0 ? -1 : index_of_tag[replica * particles.per_replica + index];
    first = particles.position.load(indices.tags[0]);
    MOTE_UNROLL
    for (int arm = 0; arm < triad_atoms - 1; ++arm) {
      if (const int32_t i = indices.tags[arm + 1]; i >= 0)
        offsets[arm] = particles.boxes[replica].shortest(particles.position.load(i) - first);
    }
  }
};

/// Packs each triad's positions, and marks its replica as stale if a pair could have been missed.
template <class Real>
struct PackTriads {
  using Word = typename Fractions<Real>::Word;
  TriadTables tables;
  ParticleView particles;
  TagIndex index_of_tag;
  const Vec3<Real>* charges;  ///< By id.
  TriadPositions<Real> packed;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    const int32_t replica = tables.replica_of(k);
    const int32_t id = k - replica * tables.triads;
    TriadState& state = tables.states[replica];
    for (int32_t row = id; row < state.rows(); row += tables.triads) {
      tables.row_counts[replica * tables.most_rows + row] = {};
      tables.row_extents[replica * tables.most_rows + row] = 0;
    }
    if (k == 0) *tables.tickets = 0;
    const WholeTriad atoms(particles, index_of_tag, replica, tables.members[id]);
    const Box& box = particles.boxes[replica];
    const UpperTriangular to_edges = UpperTriangular::edges_of(box).inverse();
    const UpperTriangular to_built = UpperTriangular::edges_of(state.built) * to_edges;
    const float move = pack(replica, id, tables.slots[k], atoms, to_edges, to_built);
    // A pair that was farther apart than this plus both displacements is still beyond the cutoff.
    const float cutoff = tables.cutoff * static_cast<float>(to_built.most_stretch());
    if (!(cutoff + 2 * move + tables.margin() < tables.radius)) atomic_or(state.stale, TriadState::has_moved);
    atomic_max_together(state.largest_move, std::bit_cast<int32_t>(move));
    if (id > 0) return;
    state.stretched_cutoff = cutoff;
    state.edges = FractionEdges<double>::of(box);
    state.largest_move_after_build = state.largest_extent = 0;
  }

  /// Returns the largest displacement of the triad's atoms, measured in the box of the build.
  MOTE_HOST_DEVICE float pack(int32_t replica, int32_t id, int32_t slot, const WholeTriad& atoms,
                              const UpperTriangular& to_edges, const UpperTriangular& to_built) const {
    constexpr int extra_bits = Fractions<Real>::extra_bits;
    const int32_t first = replica * tables.triads;
    const TriadReference reference = tables.references[first + id];
    const Vec3d fraction = to_edges * (atoms.first - particles.boxes[replica].origin);
    TriadAnchor<Real> anchor{.types = atoms.indices.types};
    Vec3<uint32_t> shift;
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const Word from = Word{reference.at[axis]} << extra_bits;
      const auto since = Fractions<Real>::shortest(Fractions<Real>::wrapped(fraction[axis]) - from);
      anchor.at[axis] = from + since;
      shift[axis] = static_cast<uint32_t>(since >> extra_bits);
    }
    const Vec3<Real> charge = charges[id];
    packed.anchors[first + slot] = anchor;
    packed.first_charges[first + slot] = charge.x;
    const Vec3f moved = FractionEdges<float>::of(tables.states[replica].built)(shift);
    float most2 = norm2(moved);
    MOTE_UNROLL
    for (int arm = 0; arm < triad_atoms - 1; ++arm) {
      packed.arms[arm][first + slot] = {atoms.offsets[arm].as<Real>(), charge[arm + 1]};
      const Vec3f turned = (to_built * atoms.offsets[arm]).as<float>() - reference.offsets[arm];
      most2 = std::fmax(most2, norm2(moved + turned));
    }
    return tables.moves[first + slot] = std::sqrt(most2);
  }
};

/// A key orders the triads of a row by x, and then by id.
struct RowKey {
  MOTE_HOST_DEVICE static uint64_t make(uint32_t x, int32_t id, TriadShape shape) {
    return uint64_t{x} << 32 | static_cast<uint32_t>(id << 2 | static_cast<int32_t>(shape));
  }
  MOTE_HOST_DEVICE static int32_t id(uint64_t key) { return static_cast<int32_t>(key) >> 2; }
  MOTE_HOST_DEVICE static int shape(uint64_t key) { return static_cast<int>(key & 3); }
};

/// Renews the reference positions of a stale replica, and puts each triad's key in its row.
struct BinTriads {
  AbortFlag overflow;
  TriadTables tables;
  ParticleView particles;
  TagIndex index_of_tag;
  Lead lead;

  MOTE_HOST_DEVICE void operator()(int32_t k) const {
    const int32_t replica = tables.replica_of(k);
    const int32_t id = k - replica * tables.triads;
    TriadState& state = tables.states[replica];
    if (state.stale == 0) return;
    if ((state.stale & TriadState::has_moved) != 0) {
      tables.references[k] = reference_of(replica, id);
      if (id == 0) state.built = particles.boxes[replica];
      if (id == 0) state.stretched_cutoff = tables.cutoff;
    }
    if (id == 0) {
      const UpperTriangular inverse = UpperTriangular::edges_of(state.built).inverse();
      state.built_edges = FractionEdges<float>::of(state.built);
      state.to_built_edges = {inverse.diagonal.as<float>(), inverse.above.as<float>()};
    }
    const TriadReference reference = tables.references[k];
    const Vec3<uint32_t> at = reference.at;
    const auto place = [](uint32_t fraction, int32_t rows) {
      return static_cast<int32_t>(uint64_t{fraction} * rows >> Fractions<float>::bits);
    };
    const size_t row =
        replica * tables.most_rows + state.row_at(place(at.y, state.rows_y), place(at.z, state.rows_z));
    const TriadShape shape = tables.shapes[id];
    atomic_max(tables.row_extents[row], std::bit_cast<int32_t>(reference.extent()));
    atomic_fetch_add(tables.row_counts[row][static_cast<int>(shape)], 1);
    const int32_t before = atomic_fetch_add(tables.row_counts[row].back(), 1);
    if (before < tables.row_capacity) {
      tables.row_keys[row * tables.row_capacity + before] = RowKey::make(at.x, id, shape);
    } else {
      atomic_max(tables.census->longest_row, before + 1);
      overflow.halt(Halt::overflow);
    }
  }

  MOTE_HOST_DEVICE TriadReference reference_of(int32_t replica, int32_t id) const {
    const WholeTriad atoms(particles, index_of_tag, replica, tables.members[id]);
    const Vec3d ahead = lead.of(particles, atoms.indices.tags[0]);
    const Vec3d fraction = particles.boxes[replica].fractional(atoms.first + ahead);
    TriadReference reference{};
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis) reference.at[axis] = Fractions<float>::wrapped(fraction[axis]);
    MOTE_UNROLL
    for (int arm = 0; arm < triad_atoms - 1; ++arm) {
      if (const int32_t i = atoms.indices.tags[arm + 1]; i >= 0)
        reference.offsets[arm] = (atoms.offsets[arm] + lead.of(particles, i) - ahead).as<float>();
    }
    return reference;
  }
};

/// Gives each triad its slot and its list, by counting the keys before its own, and packs it again. There is
/// an element for each place in each row.
template <class Real>
struct OrderTriads {
  PackTriads<Real> packing;

  MOTE_HOST_DEVICE void operator()(int32_t element) const {
    const TriadTables& tables = packing.tables;
    const int32_t place = element % tables.row_capacity;
    const int32_t row = element / tables.row_capacity % tables.most_rows;
    const int32_t replica = element / tables.row_capacity / tables.most_rows;
    const TriadState& state = tables.states[replica];
    if (state.stale == 0 || row >= state.rows()) return;
    const std::array<int32_t, 4>* counts = tables.row_counts + replica * tables.most_rows;
    const int32_t count = counts[row].back();
    if (place >= count && place > 0) return;
    const uint64_t* keys = tables.row_keys + (element - place);
    const uint64_t key = place < count ? keys[place] : 0;
    const int shape = RowKey::shape(key);
    int32_t slot = 0;
    int32_t list = shape == 0 ? 0 : tables.first_of_shape[shape == 1 ? 1 : 2];
    for (int32_t before = 0; before < row; ++before) {
      slot += counts[before].back();
      list += counts[before][shape];
    }
    int32_t* const starts = tables.row_starts + replica * (tables.most_rows + 1);
    if (place == 0) starts[row + 1] = slot + count;
    if (count == 0) return;
    int32_t in_bands = slot;
    const int32_t first_in_band = row - row % TriadState::rows_in_band;
    for (int32_t other = first_in_band; other < first_in_band + TriadState::rows_in_band; ++other) {
      int32_t lower = 0;
      int32_t alike = 0;
      for (const uint64_t its : std::span(keys + (other - row) * tables.row_capacity, counts[other].back())) {
        lower += its < key ? 1 : 0;
        alike += its < key && RowKey::shape(its) == shape ? 1 : 0;
      }
      in_bands += lower - (other < row ? counts[other].back() : 0);
      slot += other == row ? lower : 0;
      list += other == row ? alike : 0;
    }
    settle(replica, RowKey::id(key), slot, list, in_bands);
  }

  MOTE_HOST_DEVICE void settle(int32_t replica, int32_t id, int32_t slot, int32_t list,
                               int32_t in_bands) const {
    const TriadTables& tables = packing.tables;
    TriadState& state = tables.states[replica];
    const int32_t first = replica * tables.triads;
    const TriadReference reference = tables.references[first + id];
    const WholeTriad atoms(packing.particles, packing.index_of_tag, replica, tables.members[id]);
    const float extent = reference.extent();
    tables.slots[first + id] = slot;
    tables.indices[first + slot] = tables.band_indices[first + in_bands] = atoms.indices;
    tables.heads[first + list] = {slot, tables.partners.first[id],
                                  static_cast<int32_t>(tables.partners.of(id).size()), extent};
    tables.sorted_references.anchors[first + slot] = {reference.at, atoms.indices.types};
    MOTE_UNROLL
    for (int arm = 0; arm < triad_atoms - 1; ++arm)
      tables.sorted_references.arms[arm][first + slot] = {reference.offsets[arm], 0};
    const UpperTriangular to_edges = UpperTriangular::edges_of(packing.particles.boxes[replica]).inverse();
    const float move =
        packing.pack(replica, id, slot, atoms, to_edges, UpperTriangular::edges_of(state.built) * to_edges);
    atomic_max_together(state.largest_move_after_build, std::bit_cast<int32_t>(move));
    atomic_max_together(state.largest_extent, std::bit_cast<int32_t>(extent));
  }
};

}  // namespace mote
