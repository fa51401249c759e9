// The deck's `box`, `system` and `groups`, as typed values.
#pragma once

#include <array>
#include <filesystem>
#include <optional>

#include "kernels/math/vec3.hpp"
#include "sim/base/named.hpp"
#include "sim/base/units.hpp"

namespace mote {

enum class Axis { x, y, z };

/// Returns 1 along each listed axis, or along all if there is no list, and elsewhere 0.
inline Vec3d mask_of(const std::optional<std::vector<Axis>>& axes) {
  Vec3d mask;
  for (const Axis axis : axes.value_or(std::vector{Axis::x, Axis::y, Axis::z}))
    mask[static_cast<int>(axis)] = 1;
  return mask;
}

struct BoxConfig {
  std::optional<std::vector<Axis>> periodic;
  std::optional<Vec3d> size;
  std::optional<Vec3d> tilt;
  std::optional<Vec3d> origin;
};

struct Density {
  double value = 0;
  bool by_mass = false;  ///< Otherwise a number density.
  std::string written;
};

enum class LatticeKind { sc, bcc, fcc, hcp, diamond, square, hexagonal, custom };

/// The crystal's directions along the box's axes, in edges of the conventional cell.
struct OrientConfig {
  Vec3<int64_t> x, y, z;
};

struct LatticeSiteConfig {
  Vec3d at;
  std::optional<std::string> type;
};

struct LatticeConfig {
  LatticeKind kind = LatticeKind::sc;
  Vec3<int64_t> cells;
  std::optional<Density> density;
  std::optional<double> constant;
  std::optional<double> c_over_a;
  std::optional<OrientConfig> orient;
  std::optional<Vec3<Vec3d>> vectors;
  std::optional<std::vector<LatticeSiteConfig>> basis;

  bool has_types() const { return basis && !basis->empty() && basis->front().type; }
  bool is_flat() const { return kind == LatticeKind::square || kind == LatticeKind::hexagonal; }
};

/// A cube of this density, or else a box of this size.
struct RoomConfig {
  std::optional<Density> density;
  std::optional<Vec3d> box;
};

struct PackingConfig {
  int64_t count = 0;
  RoomConfig room;
  double min_distance = 0;
};

enum class Conformation { random_walk, folded };

struct BeadRunConfig {
  std::string type;
  int64_t count = 1;
};

struct PolymersConfig {
  int64_t chains = 0;
  int64_t beads = 0;
  RoomConfig room;
  Conformation conformation = Conformation::random_walk;
  std::optional<double> bond_length, characteristic_ratio;  ///< Once complete, random walks have these.
  std::optional<Vec3<int64_t>> grid;
  bool angles = false;
  std::optional<std::vector<BeadRunConfig>> pattern;
};

enum class WaterModel { spce, tip3p, opc, tip4p2005 };

struct IonsConfig {
  int64_t sodium = 0, potassium = 0, chloride = 0;
};

/// Once complete, it has two of a count, a density and a room, which is a box or else that of the solutes.
struct MoleculesConfig {
  std::optional<WaterModel> model;
  std::optional<std::filesystem::path> file;
  std::optional<int64_t> count;
  std::optional<Density> density;
  std::optional<Vec3d> box;
  OneOrMore<std::string> around;
  std::optional<double> padding;
  std::optional<IonsConfig> ions;
  double salt = 0;
  bool neutralize = false;
};

enum class MassFunctionKind { salpeter, kroupa };

/// Once complete, it has either a range or both limits.
struct MassFunctionConfig {
  MassFunctionKind kind = MassFunctionKind::salpeter;
  std::optional<double> range;
  std::optional<double> min, max;
};

struct SphereConfig {
  int64_t count = 0;
  std::optional<double> mass;  ///< Once complete, absent only if the drawn masses are kept.
  std::optional<MassFunctionConfig> masses;
};

struct PlummerConfig : SphereConfig {
  std::optional<double> scale;
};

struct KingConfig : SphereConfig {
  double w0 = 0;
  std::optional<double> half_mass_radius;
  std::optional<double> tidal_radius;
};

enum class CuspKind { hernquist, nfw };

struct CuspConfig : SphereConfig {
  CuspKind kind = CuspKind::hernquist;
  std::optional<double> scale;
  std::optional<double> cutoff;
  std::optional<double> concentration;
};

// These differ in which keys a deck may give.
struct HernquistConfig : CuspConfig {};
struct NfwConfig : CuspConfig {
  NfwConfig() { kind = CuspKind::nfw; }
};
struct BulgeConfig : CuspConfig {};
struct HaloConfig : CuspConfig {};

struct DiscConfig {
  int64_t count = 0;
  double mass = 0;
  double scale = 0;
  double height = 0;
  double toomre_q = 1.5;
};

struct GalaxyConfig {
  std::optional<DiscConfig> disc;
  std::optional<BulgeConfig> bulge;
  std::optional<HaloConfig> halo;
};

struct BeltConfig {
  int64_t count = 0;
  double inner = 0, outer = 0;
  double slope = 1.5;
  double mass = 0;
  double e = 0, inclination = 0;  ///< Root mean squares, the second in degrees.
  std::optional<double> density;
  std::optional<std::string> around;
};

struct EisensteinHuConfig {
  double omega_b = 0, n_s = 0;
  double cmb_temperature = 2.7255;
};

struct WaveConfig {
  Vec3<int64_t> turns;
  double amplitude = 0, phase = 0;
};

struct DensityFieldConfig {
  int64_t grid = 0;
  double size = 0;
  std::optional<std::filesystem::path> spectrum;
  std::optional<double> spectrum_redshift;
  std::optional<EisensteinHuConfig> eisenstein_hu;
  std::optional<double> sigma8;
  OneOrMore<WaveConfig> waves;
  bool fixed = false, paired = false;
  int64_t order = 2;
};

/// How an orbit lies in space, in degrees.
struct OrbitAngles {
  std::optional<double> inclination, node, argument;
};

/// Each value is the most by which a random draw may change that element, either way.
struct PerturbConfig {
  std::optional<double> mass, a, e, inclination, node, argument, anomaly;
};

struct BodyConfig {
  std::optional<std::string> name;
  std::optional<std::string> type;
  double mass = 0;
  std::optional<double> radius;
  std::optional<Vec3d> position, velocity;
  std::optional<std::string> around;
  std::optional<double> a, pericentre, e;
  OrbitAngles angles;
  std::optional<double> mean_anomaly, true_anomaly;
  std::optional<PerturbConfig> perturb;

  bool has_state() const { return position || velocity; }
  bool has_elements() const {
    return around || a || pericentre || e || angles.inclination || angles.node || angles.argument ||
           mean_anomaly || true_anomaly;
  }
};

/// A vector of any length, which a deck may write as an axis.
struct Direction {
  Vec3d vector;
};

struct RotationConfig {
  Direction axis;
  double degrees = 0;
};

/// A deck may write a single one without the list.
struct Rotations : std::vector<RotationConfig> {};

struct OrbitConfig {
  std::string around;
  double pericentre = 0;
  double e = 0;
  std::optional<double> separation;
  OrbitAngles angles;
};

struct VelocitiesConfig {
  double temperature = 0;
};

/// Each type, by number or name, has a fraction of the particles.
struct TypeMixture {
  Named<double> shares;
};

struct BallConfig {
  std::optional<Vec3d> center;
  double radius = 0;
};

struct SlabConfig {
  Axis axis = Axis::z;
  std::optional<double> min, max;
};

struct CylinderConfig {
  Axis axis = Axis::z;
  std::optional<Vec3d> center;
  double radius = 0;
};

struct BlockConfig {
  Vec3d min, max;
};

/// The space that lies in all the shapes given.
struct RegionConfig {
  std::optional<BallConfig> sphere;
  std::optional<SlabConfig> slab;
  std::optional<CylinderConfig> cylinder;
  std::optional<BlockConfig> block;
};

/// What becomes of a molecule that lies on both sides of a carved region's surface.
enum class SplitMolecules { keep, remove, cut };

/// A unit as the deck spells it, like "au/day" or "1e10 Msun".
struct WrittenUnit {
  double si = 0;
  std::string written;
};

/// The units of a file's numbers: a whole system, or else any of the three.
struct FileUnitsConfig {
  std::optional<UnitSystem> system;
  std::optional<WrittenUnit> length, velocity, mass;
};

/// What goes with a part's `topology`.
struct TopologyInputs {
  std::optional<std::filesystem::path> coordinates, restraint_reference, names;
  OneOrMore<std::filesystem::path> parameters, include;
  OneOrMore<std::string> define;
};

struct BinariesConfig {
  double fraction = 0;
  double min = 0, max = 0;
  std::optional<double> e;
};

struct PartConfig {
  std::optional<std::string> name;
  std::optional<LatticeConfig> lattice;
  std::optional<PackingConfig> random;
  std::optional<PolymersConfig> polymers;
  std::optional<MoleculesConfig> molecules;
  std::optional<PlummerConfig> plummer;
  std::optional<KingConfig> king;
  std::optional<HernquistConfig> hernquist;
  std::optional<NfwConfig> nfw;
  std::optional<GalaxyConfig> galaxy;
  std::optional<BeltConfig> belt;
  std::optional<DensityFieldConfig> density_field;
  std::optional<std::vector<BodyConfig>> bodies;
  std::optional<std::filesystem::path> file, topology;
  TopologyInputs inputs;
  std::optional<double> tip4p;
  std::optional<BinariesConfig> binaries;
  std::optional<std::string> around;
  std::optional<double> epoch;
  std::optional<int64_t> frame;
  std::optional<FileUnitsConfig> units;
  OneOrMore<std::string> ignore;
  std::optional<TypeMixture> type;
  Vec3<int64_t> replicate{1, 1, 1};
  OneOrMore<RegionConfig> keep, remove;
  std::optional<VelocitiesConfig> velocities;
  Vec3d position;
  Vec3d velocity;
  Rotations rotate;
  bool tracers = false;
  std::optional<OrbitConfig> orbit;
  std::optional<SplitMolecules> split_molecules;
  bool separate_types = false;

  /// Returns the key of the one file that the part is made from, which for most builders is empty.
  template <class Self>
  static auto& main_file_of(Self& part) {
    return part.molecules       ? part.molecules->file
           : part.density_field ? part.density_field->spectrum
           : part.topology      ? part.topology
                                : part.file;
  }
  std::filesystem::path main_file() const { return main_file_of(*this).value_or(""); }

  /// Lists the other files that the deck names for a topology.
  std::vector<std::filesystem::path> further_files() const {
    std::vector<std::filesystem::path> paths = inputs.parameters;
    for (const auto& path : {inputs.coordinates, inputs.restraint_reference, inputs.names}) {
      if (path) paths.push_back(*path);
    }
    return paths;
  }
};

/// A range, with both its ends, or else a list.
struct IdSelection {
  std::optional<std::array<int64_t, 2>> range;
  std::vector<int64_t> listed;
};

struct GroupConfig {
  std::optional<std::string> part;
  std::optional<std::string> type;
  RegionConfig region;
  std::optional<IdSelection> ids, molecules;
  std::optional<std::string> select;
};

}  // namespace mote
