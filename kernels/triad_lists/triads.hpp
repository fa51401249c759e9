// The layout of triad lists, which serve solvated systems. A triad is a group of up to three bonded atoms,
// such as a water or a CH2, so one entry of a list stands for nine pairs.
//
// Triads have fixed ids. Each build gives them slots, in rows along x. A list is ordered in shells, by the
// distance at which its entries were found. A step reads only the shells that can have come within the
// cutoff, which follow from the triad's own displacement and the largest of any triad.
#pragma once

#include <array>

#include "kernels/core/control.hpp"
#include "kernels/math/upper_triangular.hpp"
#include "kernels/particles/tag_index.hpp"

namespace mote {

constexpr int triad_atoms = 3;
constexpr int list_shells = 16;
/// Each list has room for this many more entries, which a loop may read ahead and ignore.
constexpr int list_overread = 32;

/// Each shape has its own loop over pairs. The dearest comes first, so that a launch ends with short work.
enum class TriadShape : int32_t { any, vdw_on_first, single };
constexpr int triad_shapes = 3;

/// Holds the type of each atom in nine bits, and what kinds of force the triad has.
struct TriadTypes {
  static constexpr int type_bits = 9;
  static constexpr uint32_t has_vdw_on_arms = 1U << 29, has_charge = 1U << 30, has_vdw = 1U << 31;

  MOTE_HOST_DEVICE static uint32_t type_of(uint32_t types, int atom) {
    return types >> type_bits * atom & ((1U << type_bits) - 1);
  }
  MOTE_HOST_DEVICE static bool interact(uint32_t types, uint32_t others) {
    return (types & others & (has_charge | has_vdw)) != 0;
  }
};

/// A missing atom has the tag -1. It sits on the first, with no charge and a type that feels nothing.
struct alignas(16) TriadMembers {
  std::array<int32_t, triad_atoms> tags;
  uint32_t types;
};

/// A triad's partners are the triads with which it has special pairs, and itself.
struct TriadPartner {
  int32_t triad;
  int32_t pattern;  ///< Indexes the factors of the nine pairs. The first pattern has only ones.
  std::int8_t own_atom, its_atom;  ///< The nearest image of this pair is the one that is special.
};

/// An edge of the box is 2^-3 of a word's range, so the top three bits of a coordinate count images.
template <class Real>
struct Fractions {
  using Word = std::conditional_t<std::is_same_v<Real, float>, uint32_t, uint64_t>;
  using Signed = std::make_signed_t<Word>;
  static constexpr int image_bits = 3, most_images = 3;
  static constexpr int bits = 8 * sizeof(Word) - image_bits;
  static constexpr Word edge = Word{1} << bits;
  static constexpr int extra_bits = 8 * sizeof(Word) - 32;

  MOTE_HOST_DEVICE static Word wrapped(double fraction) {
    return static_cast<Word>(std::llrint((fraction - std::floor(fraction)) * static_cast<double>(edge))) %
           edge;
  }
  MOTE_HOST_DEVICE static Signed shortest(Word separation) {
    return static_cast<Signed>(separation << image_bits) >> image_bits;
  }
};

/// An entry has a slot in its low bits, and above that three bits of an image along each edge.
struct TriadEntry {
  static constexpr int slot_bits = 23;
  static constexpr int32_t most_slots = 1 << slot_bits;

  MOTE_HOST_DEVICE static uint32_t make(int32_t slot, Vec3i image) {
    const Vec3<uint32_t> bits = image.as<uint32_t>();
    return static_cast<uint32_t>(slot) | bits.x << 29 | (bits.y & 7) << 26 | (bits.z & 7) << 23;
  }
  MOTE_HOST_DEVICE static uint32_t slot(uint32_t entry) { return entry % most_slots; }
  template <class Real>
  MOTE_HOST_DEVICE static auto shift(uint32_t entry) {
    using Word = typename Fractions<Real>::Word;
    const auto top = [](uint32_t bits) { return Word{bits & 7U << 29} << Fractions<Real>::extra_bits; };
    return Vec3<Word>{top(entry), top(entry << 3), top(entry << 6)};
  }
};

/// Turns a separation in Fractions into a length.
template <class Real>
struct FractionEdges {
  Vec3<Real> diagonal, above;

  MOTE_HOST_DEVICE static FractionEdges of(const Box& box) {
    const UpperTriangular edges = UpperTriangular::edges_of(box) * (1.0 / Fractions<Real>::edge);
    return {edges.diagonal.as<Real>(), edges.above.as<Real>()};
  }

  MOTE_HOST_DEVICE Vec3<Real> operator()(Vec3<typename Fractions<Real>::Word> separation) const {
    return times(separation.template as<typename Fractions<Real>::Signed>().template as<Real>());
  }

  MOTE_HOST_DEVICE Vec3<Real> times(Vec3<Real> s) const {
    return {dot({diagonal.x, above.x, above.y}, s), std::fma(diagonal.y, s.y, above.z * s.z),
            diagonal.z * s.z};
  }
};

/// This is a triad's first atom.
template <class Real>
struct alignas(16) TriadAnchor {
  Vec3<typename Fractions<Real>::Word> at;
  typename Fractions<Real>::Word types;
};

/// This is one of a triad's other atoms, relative to the first.
template <class Real>
struct alignas(16) TriadArm {
  Vec3<Real> offset;
  Real charge;
};

/// Holds the triads by slot.
template <class Real>
struct TriadPositions {
  TriadAnchor<Real>* anchors;
  std::array<TriadArm<Real>*, triad_atoms - 1> arms;
  Real* first_charges;
};

/// The reference positions of a triad's atoms, for which its list was built.
struct TriadReference {
  Vec3<uint32_t> at;
  std::array<Vec3f, triad_atoms - 1> offsets;

  MOTE_HOST_DEVICE float extent() const { return std::sqrt(std::fmax(norm2(offsets[0]), norm2(offsets[1]))); }
  MOTE_HOST_DEVICE Vec3f offset(int atom) const { return atom == 0 ? Vec3f{} : offsets[atom == 1 ? 0 : 1]; }
};

/// The order of the lists puts triads of one shape together.
struct alignas(16) ListHead {
  int32_t slot;
  int32_t first_partner, partners;  ///< The partners begin the list.
  float extent;                     ///< The longest of its reference offsets.
};

/// Holds what the device knows of one replica's lists.
struct TriadState {
  static constexpr uint32_t has_moved = 1;   ///< The reference positions must be renewed,
  static constexpr uint32_t is_unbuilt = 2;  ///< or else only the lists.

  Box built;
  int32_t rows_y = 2, rows_z = 2;  ///< Both are even.
  uint32_t stale = has_moved;
  /// These are the bits of floats, which are in the same order, so that threads can take their largest.
  int32_t largest_move = 0, largest_move_after_build = 0, largest_extent = 0;
  float stretched_cutoff = 0;                        ///< What the cutoff may span in the box of the build.
  FractionEdges<double> edges;                       ///< Of the present box.
  FractionEdges<float> built_edges, to_built_edges;  ///< The second is the inverse of the built box's edges.
  int64_t builds = 0;

  MOTE_HOST_DEVICE int32_t rows() const { return rows_y * rows_z; }
  /// Two by two rows make a band, and have consecutive numbers.
  static constexpr int32_t rows_in_band = 4;
  MOTE_HOST_DEVICE int32_t row_at(int32_t y, int32_t z) const {
    return (z / 2 * rows_y + y / 2 * 2) * 2 + z % 2 * 2 + y % 2;
  }
};

/// A build records here what did not fit.
struct TriadCensus {
  int32_t longest_row = 0, longest_list = 0;
  uint32_t is_too_thin = 0;
};

/// Each array has one part for each replica, and ids and slots count from the start of their part.
struct TriadTables {
  int32_t triads = 0, replicas = 1;
  std::array<int32_t, triad_shapes> first_of_shape{};
  int32_t most_rows = 0, row_capacity = 0, list_capacity = 0;
  float cutoff = 0, radius = 0;

  const TriadMembers* members = nullptr;  ///< This and the next two are shared by the replicas.
  const TriadShape* shapes = nullptr;
  ByTag<TriadPartner> partners;

  TriadState* states = nullptr;
  TriadCensus* census = nullptr;
  TriadReference* references = nullptr;  ///< This and the next are by id.
  int32_t* slots = nullptr;
  TriadPositions<float> sorted_references{};  ///< This and the next two are by slot.
  float* moves = nullptr;
  TriadMembers* indices = nullptr;       ///< Particles' indices stand in place of the tags.
  TriadMembers* band_indices = nullptr;  ///< The same by band and then by x, whose runs are more compact.
  ListHead* heads = nullptr;             ///< This and the next two are by list.
  uint32_t* lists = nullptr;
  int32_t* shell_ends = nullptr;
  std::array<int32_t, 4>* row_counts = nullptr;  ///< Of each shape, and then of all.
  int32_t* row_extents = nullptr;
  uint64_t* row_keys = nullptr;
  int32_t* row_starts = nullptr;  ///< most_rows + 1 for each replica.
  int32_t* tickets = nullptr;     ///< A GPU's warps count here the lists that they have taken to build.

  MOTE_HOST_DEVICE int32_t replica_of(int32_t k) const { return replicas == 1 ? 0 : k / triads; }
  MOTE_HOST_DEVICE uint32_t* list(int32_t k) const { return lists + static_cast<size_t>(k) * list_capacity; }

  /// The margin is for the rounding of reference positions and of distances.
  MOTE_HOST_DEVICE float margin() const { return 1e-4F * radius; }

  /// Returns the shell of a pair at this distance, which must be within the radius. NaN stands for none.
  MOTE_HOST_DEVICE int shell_of(float distance) const {
    const float shell = (distance - cutoff) * reciprocal(radius - cutoff) * list_shells;
    const float positive = shell > 0 ? shell : 0;
    return static_cast<int>(positive < list_shells - 1 ? positive : list_shells - 1);
  }

  /// Returns the last shell that a triad must read.
  MOTE_HOST_DEVICE int last_shell(const TriadState& state, float own_move) const {
    const int32_t largest = state.stale != 0 ? state.largest_move_after_build : state.largest_move;
    return shell_of(state.stretched_cutoff + own_move + std::bit_cast<float>(largest) + margin());
  }
};

}  // namespace mote
