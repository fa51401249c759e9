// Smooth particle-mesh Ewald (Essmann et al. 1995): spread the charges, transform, multiply each mode,
// transform back and gather. Charges add up as integers, so the order of arrival cannot change a bit. Each
// replica has a mesh, in which x runs fastest.
#pragma once

#include "kernels/electrostatics/slab.hpp"
#include "kernels/forces/cubic_table.hpp"
#include "kernels/forces/force_output.hpp"
#include "kernels/math/spline.hpp"
#include "kernels/math/upper_triangular.hpp"
#include "kernels/particles/reductions.hpp"

namespace mote {

template <class Real>
using MeshWord = std::conditional_t<std::is_same_v<Real, float>, uint32_t, uint64_t>;

struct MeshShape {
  Vec3i size;  ///< Even, and at least the order.
  int32_t order = 4;

  bool operator==(const MeshShape&) const = default;
  MOTE_HOST_DEVICE int32_t points() const { return size.x * size.y * size.z; }
  MOTE_HOST_DEVICE int32_t modes() const { return (size.x / 2 + 1) * size.y * size.z; }
  /// Returns how many waves the mode with these indices has along each edge.
  MOTE_HOST_DEVICE Vec3i turns_of(Vec3i at) const {
    return {at.x, 2 * at.y > size.y ? at.y - size.y : at.y, 2 * at.z > size.z ? at.z - size.z : at.z};
  }
  /// The index must be below twice the size.
  MOTE_HOST_DEVICE int32_t wrapped(int32_t index, int axis) const {
    return index < size[axis] ? index : index - size[axis];
  }
};

inline constexpr std::array mesh_orders = {4, 5, 6, 8};

/// Calls run(order), with the order as a constant.
template <class Run>
void with_order(int32_t order, const Run& run) {
  if (order == 4) return run(std::integral_constant<int, 4>{});
  if (order == 5) return run(std::integral_constant<int, 5>{});
  if (order == 6) return run(std::integral_constant<int, 6>{});
  run(std::integral_constant<int, 8>{});
}

template <class Real>
struct alignas(16) MeshPosition {
  Vec3<Real> offset;
  Real charge = 0;
  Vec3i corner;
  int32_t particle = -1;

  /// Takes a position in edges of the box, of any image.
  MOTE_HOST_DEVICE void locate(Vec3d edges, const MeshShape& shape) {
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double at = (edges[axis] - std::floor(edges[axis])) * shape.size[axis];
      offset[axis] = static_cast<Real>(at - std::floor(at));
      corner[axis] = shape.wrapped(static_cast<int32_t>(at), axis);
    }
  }
};

template <class Real, int Order>
struct Splines {
  Spline<Real, Order> x, y, z;

  MOTE_HOST_DEVICE explicit Splines(Vec3<Real> offset) : x(offset.x), y(offset.y), z(offset.z) {}
};

/// Gives the words of a mesh near a corner, which may wrap around its faces.
struct WrappedPoints {
  MeshShape shape;
  Vec3i corner;

  MOTE_HOST_DEVICE int32_t plane(int c) const { return shape.wrapped(corner.z + c, 2); }
  MOTE_HOST_DEVICE int32_t row(int b, int c) const {
    return (plane(c) * shape.size.y + shape.wrapped(corner.y + b, 1)) * shape.size.x;
  }
  MOTE_HOST_DEVICE int32_t column(int a) const { return shape.wrapped(corner.x + a, 0); }
};

/// Spreading and gathering share this base. Both have an element for each place in a sequence that keeps
/// nearby particles together.
template <class Real>
struct MeshPositions {
  MeshShape shape;
  MeshPosition<Real>* placed;
  int32_t per_replica, replicas;  ///< The first counts places.

  MOTE_HOST_DEVICE int32_t replica_of(int32_t k) const { return replicas == 1 ? 0 : k / per_replica; }
  MOTE_HOST_DEVICE size_t mesh_of(int32_t k) const {
    return static_cast<size_t>(replica_of(k)) * shape.points();
  }
};

/// Words wrap around like signed numbers.
template <class Wide, class Word>
MOTE_HOST_DEVICE Wide widened(Word word) {
  return static_cast<Wide>(static_cast<std::make_signed_t<Word>>(word));
}

/// An operation that spreads adds place(k), which gives the kth position and stores it.
template <class Real, class Sum = MeshWord<Real>>
struct MeshSpreading : MeshPositions<Real> {
  /// This holds the sum of a few hundred charges. The mesh's own words may be wider.
  using Word = MeshWord<Real>;
  /// The largest charge is between this power of two and the next.
  static constexpr int charge_bits = std::is_same_v<Real, float> ? 22 : 50;

  Real words_per_charge;
  Sum* mesh;

  /// Rounds a product to a word. Adding a large number does so without a conversion, which is slow on a GPU.
  MOTE_HOST_DEVICE static Word rounded(Real a, Real b) {
    constexpr Real large = 3 * static_cast<Real>(Word{1} << (std::numeric_limits<Real>::digits - 2));
    return std::bit_cast<Word>(std::fma(a, b, large)) - std::bit_cast<Word>(large);
  }

  /// Calls add(word, amount) for the points in each plane c that is wanted(c).
  template <int Order, class Points, class Target, class Wanted, class Add>
  MOTE_HOST_DEVICE void spread(const MeshPosition<Real>& packed, const Points& points, Target* words,
                               Wanted wanted, Add add) const {
    const Splines<Real, Order> splines(packed.offset);
    const Real charge = packed.charge * words_per_charge;
    MOTE_UNROLL
    for (int c = 0; c < Order; ++c) {
      if (!wanted(c)) continue;
      MOTE_UNROLL
      for (int b = 0; b < Order; ++b) {
        Target* const row = words + points.row(b, c);
        const Real amount = charge * splines.z.weight[c] * splines.y.weight[b];
        MOTE_UNROLL
        for (int a = 0; a < Order; ++a)
          add(row[points.column(a)], widened<Target>(rounded(amount, splines.x.weight[a])));
      }
    }
  }
};

template <class Real>
struct SpreadCharges : MeshSpreading<Real> {
  ParticleView particles;
  const int32_t* sequence;  ///< Null for the particles' own. A negative index stands for none.
  const double* charge_of_tag;
  UpperTriangular* to_edges;  ///< Of each replica's box, for the operations that follow.
  OpenAxis open;

  MOTE_HOST_DEVICE MeshPosition<Real> place(int32_t k) const {
    const int32_t replica = this->replica_of(k);
    const Box& box = particles.boxes[replica];
    const UpperTriangular inverse = UpperTriangular::edges_of(open.mesh_box(box)).inverse();
    if (k == replica * this->per_replica) to_edges[replica] = inverse;
    MeshPosition<Real> packed{.particle = sequence == nullptr ? k : sequence[k]};
    if (packed.particle >= 0) {
      const Vec3d position = particles.position.load(packed.particle);
      const Vec3d edges = inverse * (position - box.origin);
      packed.charge = static_cast<Real>(charge_of_tag[particles.entry[packed.particle]]);
      // Its force then stops the run at this very step.
      if (!open.holds(box, position) && packed.charge != 0) packed.charge = not_a_number<Real>();
      packed.locate(edges, this->shape);
    }
    return this->placed[k] = packed;
  }
};

/// Converts the integer mesh to reals, two points at a time, and zeroes the integers for the next step.
template <class Real, class Word = MeshWord<Real>>
struct ReadMesh {
  template <class T>
  struct alignas(2 * sizeof(T)) Two {
    T first, second;
  };
  Word* words;
  Real* charges;
  Real charge_per_word;

  MOTE_HOST_DEVICE void operator()(int32_t pair) const {
    const auto charge = [&](Word word) {
      return static_cast<Real>(static_cast<std::make_signed_t<Word>>(word)) * charge_per_word;
    };
    Two<Word>& two = reinterpret_cast<Two<Word>*>(words)[pair];
    const Two<Word> read = two;
    two = {};
    reinterpret_cast<Two<Real>*>(charges)[pair] = {charge(read.first), charge(read.second)};
  }
};

template <class Real>
struct alignas(2 * sizeof(Real)) Mode {
  Real real, imaginary;
};

/// The law whose long-range part a mesh gives, and how that part is smoothed.
template <class Real>
struct MeshKernel {
  /// Without a cloud, charges are Gaussians. A cloud's transform is near 1 - width2 m^2 too.
  Real width2 = 0;                     ///< (pi / alpha)^2
  const Cubic<Real>* cloud = nullptr;  ///< Its transform, by waves per length.
  TableAxis<Real> axis{};
  bool is_dispersion = false;  ///< Then the law is -1 / r^6 in place of 1 / r.

  /// Returns the kernel at m^2 waves per length squared, times pi and the volume, and minus its slope in m^2.
  MOTE_HOST_DEVICE std::array<Real, 2> at(Real m2) const {
    if (is_dispersion) {
      const Real b = std::sqrt(width2 * m2);
      const Real half_slope = static_cast<Real>(std::sqrt(half_turn)) * b * std::erfc(b) - std::exp(-b * b);
      const Real size = static_cast<Real>(std::pow(half_turn, 5.5)) / (width2 * std::sqrt(width2));
      return {-size * (std::exp(-b * b) + 2 * b * b * half_slope) / 3, size * width2 * half_slope};
    }
    if (m2 == 0) return {-width2, 0};
    const Real inverse2 = reciprocal(m2);
    if (cloud == nullptr) {
      const Real value = inverse2 * std::exp(-width2 * m2);
      return {value, value * (inverse2 + width2)};
    }
    const Real m = std::sqrt(m2);
    const TablePlace<Real> place = axis.locate(m);
    const Cubic<Real> cubic = cloud[place.interval];
    const Real value = inverse2 * cubic.value(place.share);
    return {value, (value - cubic.slope(place.share) * axis.per_step * m * inverse2 / 2) * inverse2};
  }
};

/// Turns a mode of the charge into that of the potential, and returns its energy and virial. The k = 0 mode
/// holds the net charge, and takes the uniform background that cancels it.
template <class Real>
struct SolveModes {
  using Rule = Summed;
  MeshShape shape;
  const UpperTriangular* to_edges;
  const Real* sharpening;  ///< The inverse B-spline moduli, for each index along x, then y, then z.
  MeshKernel<Real> kernel;
  Mode<Real>* modes;
  int32_t open_axis;

  MOTE_HOST_DEVICE Totals operator()(int32_t index) const {
    const Vec3i size = shape.size;
    const int32_t row = index / (size.x / 2 + 1);
    const int32_t plane = row / size.y;
    const int32_t replica = plane / size.z;
    const Vec3i at{index - row * (size.x / 2 + 1), row - plane * size.y, plane - replica * size.z};
    const Vec3i turns = shape.turns_of(at);
    const Vec3<Real> m = to_edges[replica].transposed_times(turns.as<double>()).template as<Real>();
    const Real scale = static_cast<Real>(to_edges[replica].determinant() * (1 / half_turn)) *
                       sharpening[at.x] * sharpening[size.x + at.y] * sharpening[size.x + size.y + at.z];
    auto [value, decay] = kernel.at(norm2(m));
    EnergyVirial<Real> of_truncation;
    if (open_axis >= 0) of_truncation = truncate(m, turns[open_axis], replica, value, decay);
    const Real factor = scale * value;
    const Mode<Real> charge = modes[index];
    modes[index] = {charge.real * factor, charge.imaginary * factor};

    // A mode with kx > 0 also stands for its conjugate.
    const Real power = scale * (square(charge.real) + square(charge.imaginary)) / (at.x == 0 ? 2 : 1);
    const Real energy = power * value;
    EnergyVirial<Real> energy_virial{energy, {energy, energy, energy}};
    energy_virial.add_virial(m, m * (-2 * power * decay));
    if (open_axis >= 0) energy_virial += of_truncation * power;
    return SumEnergyVirial<Real>{{&energy_virial, 1}}(0);
  }

  /// Cuts a slab's kernel off. Returns the virial of that cut's own change with strain, for a unit of power.
  MOTE_HOST_DEVICE EnergyVirial<Real> truncate(Vec3<Real> m, int32_t turns, int32_t replica, Real& value,
                                               Real& decay) const {
    const auto thickness = static_cast<Real>(1 / to_edges[replica].diagonal[open_axis]);
    EnergyVirial<Real> found;
    if (norm2(m) == 0) {
      value = -square(static_cast<Real>(half_turn) * thickness) / 2;
      found.diagonal[open_axis] = -2 * value;
      return found;
    }
    Vec3<Real> in_plane = m;
    in_plane[open_axis] = 0;
    const ValueAndSlope<Real> factor = OpenAxis::truncation(std::sqrt(norm2(in_plane)), turns, thickness);
    if (norm2(in_plane) > 0) found.add_virial(m, m * (value * factor.slope / norm2(in_plane)));
    found.diagonal[open_axis] = -value * factor.slope;
    value *= factor.value;
    decay *= factor.value;
    return found;
  }
};

template <class Real>
struct alignas(16) MeshReading {
  Real energy = 0;
  Vec3<Real> force;  ///< Per edge of the box, along each.
};

/// The gradient is that of the splines, so energy is conserved, but momentum only to the mesh's accuracy.
template <class Real>
struct GatherPotential : MeshPositions<Real> {
  const Real* mesh;
  MeshReading<Real>* readings;  ///< By particle.

  template <int Order, class Points>
  MOTE_HOST_DEVICE void gather(const MeshPosition<Real>& packed, const Points& points,
                               const Real* values) const {
    MeshReading<Real> sum;
    if (packed.charge != 0) {
      const Splines<Real, Order> splines(packed.offset);
      using Row = std::array<Real, Order>;
      Row plain{};
      Row along_y{};
      Row along_z{};
      MOTE_UNROLL
      for (int b = 0; b < Order; ++b) {
        Row value{};
        Row slope{};
        MOTE_UNROLL
        for (int c = 0; c < Order; ++c) {
          const Real* const row = values + points.row(b, c);
          MOTE_UNROLL
          for (int a = 0; a < Order; ++a) {
            value[a] = std::fma(splines.z.weight[c], row[points.column(a)], value[a]);
            slope[a] = std::fma(splines.z.slope[c], row[points.column(a)], slope[a]);
          }
        }
        MOTE_UNROLL
        for (int a = 0; a < Order; ++a) {
          plain[a] = std::fma(splines.y.weight[b], value[a], plain[a]);
          along_y[a] = std::fma(splines.y.slope[b], value[a], along_y[a]);
          along_z[a] = std::fma(splines.y.weight[b], slope[a], along_z[a]);
        }
      }
      MOTE_UNROLL
      for (int a = 0; a < Order; ++a) {
        sum.energy = std::fma(splines.x.weight[a], plain[a], sum.energy);
        sum.force += {splines.x.slope[a] * plain[a], splines.x.weight[a] * along_y[a],
                      splines.x.weight[a] * along_z[a]};
      }
      sum.energy *= packed.charge / 2;
      MOTE_UNROLL
      for (int axis = 0; axis < 3; ++axis)
        sum.force[axis] *= -packed.charge * static_cast<Real>(this->shape.size[axis]);
    }
    if (packed.particle >= 0) readings[packed.particle] = sum;
  }
};

/// Holds what a mesh has left for the particles.
template <class Real>
struct MeshResults {
  const MeshReading<Real>* readings = nullptr;
  const UpperTriangular* to_edges = nullptr;
  const Totals* mode_sums = nullptr;  ///< The virial belongs to no particle, so all get equal shares.

  /// Adds to a particle's sums, and stores them.
  MOTE_HOST_DEVICE void store(const ForceOutput<Real>& output, int32_t i, Vec3<Real> force = {},
                              EnergyVirial<Real> energy_virial = {}) const {
    if (readings != nullptr) {
      const int32_t replica = output.particles.replica_of(i);
      const MeshReading<Real> reading = readings[i];
      force += to_edges[replica].transposed_times(reading.force.template as<double>()).template as<Real>();
      if (output.wants_energy_virial()) {
        const Totals& sums = mode_sums[replica];
        const double share = 1.0 / output.particles.per_replica;
        energy_virial += {reading.energy, (Vec3d{sums[1], sums[2], sums[3]} * share).as<Real>(),
                          (Vec3d{sums[4], sums[5], sums[6]} * share).as<Real>()};
      }
    }
    output.store(i, force, energy_virial);
  }
};

/// This is separate from the gathering, which can then run while the pair kernel writes the accelerations.
template <class Real>
struct AddMeshForces {
  MeshResults<Real> results;
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const { results.store(output, i); }
};

}  // namespace mote
