// Smooth particle-mesh Ewald (Essmann et al. 1995): spread the charges, transform, multiply each mode,
// transform back and gather. Charges add up as integers, so the order of arrival cannot change a bit. Each
// replica has a mesh, in which x runs fastest.
#pragma once

#include "kernels/forces/force_output.hpp"
#include "kernels/math/spline.hpp"
#include "kernels/math/upper_triangular.hpp"
#include "kernels/neighbors/tiles.hpp"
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
  Real charge;
  Vec3i corner;
};

template <class Real>
struct PlaceOnMesh {
  ParticleView particles;
  const double* charge_of_tag;
  MeshShape shape;
  MeshPosition<Real>* packed_positions;
  UpperTriangular* to_edges;  ///< Of each replica's box, for the operations that follow.

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const int32_t replica = particles.replica_of(i);
    const Box& box = particles.boxes[replica];
    if (i == replica * particles.per_replica) to_edges[replica] = UpperTriangular::edges_of(box).inverse();
    const Vec3d edges = box.fractional(particles.position.load(i));
    MeshPosition<Real> packed{.charge = static_cast<Real>(charge_of_tag[particles.entry[i]])};
    MOTE_UNROLL
    for (int axis = 0; axis < 3; ++axis) {
      const double at = (edges[axis] - std::floor(edges[axis])) * shape.size[axis];
      packed.offset[axis] = static_cast<Real>(at - std::floor(at));
      packed.corner[axis] = shape.wrapped(static_cast<int32_t>(at), axis);
    }
    packed_positions[i] = packed;
  }
};

/// Spreading and gathering share this base. Both take a run of `Columns` of a particle's points along x, so
/// that a GPU can give each column a thread and touch memory in rows.
template <class Real>
struct MeshPositions {
  MeshShape shape;
  const MeshPosition<Real>* packed_positions;
  int32_t per_replica, replicas;

  MOTE_HOST_DEVICE int32_t replica_of(int32_t i) const { return replicas == 1 ? 0 : i / per_replica; }
  MOTE_HOST_DEVICE size_t mesh_of(int32_t i) const {
    return static_cast<size_t>(replica_of(i)) * shape.points();
  }

  /// An array cannot stay in registers if it is indexed by a variable.
  template <size_t Order>
  MOTE_HOST_DEVICE static Real pick(const std::array<Real, Order>& values, int index) {
    Real picked = values[0];
    MOTE_UNROLL
    for (int k = 1; k < static_cast<int>(Order); ++k) picked = k == index ? values[k] : picked;
    return picked;
  }
};

template <class Real>
struct SpreadCharges : MeshPositions<Real> {
  using Word = MeshWord<Real>;
  Real words_per_charge;
  Word* mesh;

  TileTables tiles;  ///< If they are dense, a GPU adds up each tile's charges before it touches the mesh.

  /// Calls add(word, amount) for the points whose plane along z is `wanted`.
  template <int Order, int Columns, class Wanted, class Add>
  MOTE_HOST_DEVICE void spread(int32_t i, int first_column, Wanted wanted, Add add) const {
    spread_on<Order, Columns>(this->shape, mesh + this->mesh_of(i), this->packed_positions[i], first_column,
                              wanted, add);
  }

  /// This is spread() on any mesh, such as a patch in shared memory.
  template <int Order, int Columns, class Wanted, class Add>
  MOTE_HOST_DEVICE void spread_on(const MeshShape& grid, Word* words, const MeshPosition<Real>& packed,
                                  int first_column, Wanted wanted, Add add) const {
    if (packed.charge == 0) return;
    const Spline<Real, Order> x(packed.offset.x);
    const Spline<Real, Order> y(packed.offset.y);
    const Spline<Real, Order> z(packed.offset.z);
    std::array<Real, Columns> amounts;
    std::array<Word*, Columns> columns;
    MOTE_UNROLL
    for (int a = 0; a < Columns; ++a) {
      amounts[a] = packed.charge * words_per_charge * this->pick(x.weight, first_column + a);
      columns[a] = words + grid.wrapped(packed.corner.x + first_column + a, 0);
    }
    MOTE_UNROLL
    for (int c = 0; c < Order; ++c) {
      const int32_t plane = grid.wrapped(packed.corner.z + c, 2);
      if (!wanted(plane)) continue;
      MOTE_UNROLL
      for (int b = 0; b < Order; ++b) {
        const int32_t row = (plane * grid.size.y + grid.wrapped(packed.corner.y + b, 1)) * grid.size.x;
        for (int a = 0; a < Columns; ++a) {
          const Real amount = std::rint(amounts[a] * (y.weight[b] * z.weight[c]));
          add(columns[a][row], static_cast<Word>(static_cast<std::make_signed_t<Word>>(amount)));
        }
      }
    }
  }
};

/// Converts the integer mesh to reals, two points at a time, and zeroes the integers for the next step.
template <class Real>
struct ReadMesh {
  using Word = MeshWord<Real>;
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

/// Turns a mode of the charge into that of the potential, and returns its energy and virial. The k = 0 mode
/// holds the net charge, and takes the uniform background that cancels it.
template <class Real>
struct SolveModes {
  using Rule = Summed;
  MeshShape shape;
  const UpperTriangular* to_edges;
  const Real* sharpening;  ///< The inverse B-spline moduli, for each index along x, then y, then z.
  Real width2;             ///< (pi / alpha)^2
  Mode<Real>* modes;
  bool is_dispersion = false;  ///< Then the law is -1 / r^6 in place of 1 / r.

  MOTE_HOST_DEVICE Totals operator()(int32_t index) const {
    const Vec3i size = shape.size;
    const int32_t row = index / (size.x / 2 + 1);
    const int32_t plane = row / size.y;
    const int32_t replica = plane / size.z;
    const Vec3i at{index - row * (size.x / 2 + 1), row - plane * size.y, plane - replica * size.z};
    const Vec3i turns{at.x, 2 * at.y > size.y ? at.y - size.y : at.y,
                      2 * at.z > size.z ? at.z - size.z : at.z};
    const Vec3<Real> m = to_edges[replica].transposed_times(turns.as<double>()).template as<Real>();
    const auto scale = static_cast<Real>(to_edges[replica].determinant() * (1 / half_turn));
    const Real m2 = norm2(m);
    const Real inverse2 = m2 > 0 ? reciprocal(m2) : 0;
    Real factor = m2 > 0 ? scale * inverse2 * std::exp(-width2 * m2) * sharpening[at.x] *
                               sharpening[size.x + at.y] * sharpening[size.x + size.y + at.z]
                         : -scale * width2;
    Real decay = inverse2 + width2;  // Minus the slope of the factor's logarithm in m^2.
    if (is_dispersion) {
      const Real b = std::sqrt(width2 * m2);
      const Real half_slope = static_cast<Real>(std::sqrt(half_turn)) * b * std::erfc(b) - std::exp(-b * b);
      const Real shape_of_b = (std::exp(-b * b) + 2 * b * b * half_slope) / 3;
      factor = -scale * static_cast<Real>(std::pow(half_turn, 5.5)) / (width2 * std::sqrt(width2)) *
               shape_of_b * sharpening[at.x] * sharpening[size.x + at.y] * sharpening[size.x + size.y + at.z];
      decay = shape_of_b > std::numeric_limits<Real>::min() ? -width2 * half_slope / shape_of_b : 0;
    }
    const Mode<Real> charge = modes[index];
    modes[index] = {charge.real * factor, charge.imaginary * factor};

    // A mode with kx > 0 also stands for its conjugate.
    const Real energy = factor * (square(charge.real) + square(charge.imaginary)) / (at.x == 0 ? 2 : 1);
    EnergyVirial<Real> energy_virial{energy, {energy, energy, energy}};
    energy_virial.add_virial(m, m * (-2 * energy * decay));
    return SumEnergyVirial<Real>{{&energy_virial, 1}}(0);
  }
};

template <class Real>
struct alignas(16) MeshReading {
  Real potential = 0;
  Vec3<Real> slope;  ///< Per mesh spacing, along the mesh's axes.
};

/// The gradient is that of the splines, so energy is conserved, but momentum only to the mesh's accuracy.
template <class Real>
struct GatherPotential : MeshPositions<Real> {
  const Real* mesh;
  MeshReading<Real>* readings;

  template <int Order, int Columns>
  MOTE_HOST_DEVICE MeshReading<Real> read(int32_t i, int first_column) const {
    const MeshShape& grid = this->shape;
    const MeshPosition<Real> packed = this->packed_positions[i];
    MeshReading<Real> sum;
    if (packed.charge == 0) return sum;
    const Spline<Real, Order> x(packed.offset.x);
    const Spline<Real, Order> y(packed.offset.y);
    const Spline<Real, Order> z(packed.offset.z);
    for (int a = first_column; a < first_column + Columns; ++a) {
      const Real* column = mesh + this->mesh_of(i) + grid.wrapped(packed.corner.x + a, 0);
      Vec3<Real> plain_y_z;
      MOTE_UNROLL
      for (int c = 0; c < Order; ++c) {
        const int32_t plane = grid.wrapped(packed.corner.z + c, 2) * grid.size.y;
        Real plain = 0;
        Real along_y = 0;
        MOTE_UNROLL
        for (int b = 0; b < Order; ++b) {
          const Real value = column[(plane + grid.wrapped(packed.corner.y + b, 1)) * grid.size.x];
          plain = std::fma(y.weight[b], value, plain);
          along_y = std::fma(y.slope[b], value, along_y);
        }
        plain_y_z += {plain * z.weight[c], along_y * z.weight[c], plain * z.slope[c]};
      }
      const Real weight = this->pick(x.weight, a);
      sum.potential += weight * plain_y_z.x;
      sum.slope += {this->pick(x.slope, a) * plain_y_z.x, weight * plain_y_z.y, weight * plain_y_z.z};
    }
    return sum;
  }
};

/// This is separate from the gathering, which can then run while the pair kernel writes the accelerations.
template <class Real>
struct AddMeshForces : MeshPositions<Real> {
  const MeshReading<Real>* readings;
  const UpperTriangular* to_edges;
  const Totals* mode_sums;  ///< The virial belongs to no particle, so all get equal shares.
  ForceOutput<Real> output;

  MOTE_HOST_DEVICE void operator()(int32_t i) const {
    const MeshReading<Real> reading = readings[i];
    const int32_t replica = this->replica_of(i);
    const Real charge = this->packed_positions[i].charge;
    const Vec3d slope = (reading.slope * -charge).template as<double>();
    const Vec3i size = this->shape.size;
    EnergyVirial<Real> energy_virial{charge * reading.potential / 2};
    if (output.wants_energy_virial()) {
      const Totals& sums = mode_sums[replica];
      const double share = 1.0 / this->per_replica;
      energy_virial.diagonal = (Vec3d{sums[1], sums[2], sums[3]} * share).as<Real>();
      energy_virial.off_diagonal = (Vec3d{sums[4], sums[5], sums[6]} * share).as<Real>();
    }
    output.store(i,
                 to_edges[replica]
                     .transposed_times({slope.x * size.x, slope.y * size.y, slope.z * size.z})
                     .template as<Real>(),
                 energy_virial);
  }
};

}  // namespace mote
