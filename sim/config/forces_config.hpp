// The deck's `forces`, as typed values.
#pragma once

#include <array>
#include <optional>

#include "kernels/external/wall.hpp"
#include "kernels/gravity/external_potential.hpp"
#include "sim/base/ramp.hpp"
#include "sim/config/part_config.hpp"
#include "sim/config/potential_files.hpp"

namespace mote {

enum class Mixing { arithmetic, geometric, none };

/// Those that need code of their own. The registry's potentials follow them.
enum class PairStyle { lj, wca, dpd, table, formula, first_registered };
size_t pair_style_count();

struct PairEntryConfig {
  std::array<std::string, 2> types;
  std::vector<std::optional<Ramp>> values;  ///< In the order of parameters_of().
  std::optional<double> cutoff;
  std::optional<std::string> keyword;
  std::optional<double> epsilon14, sigma14;
};

enum class TableColumn { energy, force };

struct PairConfig {
  PairStyle style = PairStyle::lj;
  std::optional<double> cutoff;
  bool shift = false, force_shift = false, tail = false, partial = false;
  std::optional<double> switch_from;
  std::optional<Mixing> mixing;
  std::vector<std::optional<Ramp>> values;  ///< For the pairs that have none of their own.
  std::vector<PairEntryConfig> coefficients;
  std::string energy;
  PotentialFile<PairTableFile> file;
  std::optional<std::string> keyword;
  std::optional<Ramp> temperature;        ///< DPD has no drag or noise without it.
  std::optional<std::string> file_style;  ///< These two are about a data file's coefficients.
  std::optional<bool> file_cutoffs;
  std::optional<UnitSystem> units;  ///< These two are about `file`.
  std::optional<TableColumn> trust;
};

struct EamConfig {
  std::optional<PotentialFile<EamFile>> file;
  Named<PotentialFile<EamFile>> files;
  Named<std::string> elements;
  std::optional<UnitSystem> units;
  bool extrapolate = false;
};

struct ThreeBodyConfig {
  PotentialFile<TripletFile> file;
  Named<std::string> elements;
  std::optional<UnitSystem> units;
  std::optional<std::string> file_style;
};

/// In the order of a BondedStyles' parameters.
struct BondedParameters {
  std::optional<size_t> style;
  std::array<std::optional<Ramp>, 8> values;
};

struct BondedEntryConfig : BondedParameters {
  std::string type;
};

struct BondedConfig : BondedParameters {
  std::vector<BondedEntryConfig> coefficients;
};

struct SpecialConfig {
  Vec3d lj, coulomb;
  bool has_lj = false, has_coulomb = false;  ///< Whether the deck gives them.
  bool count_twice = false;
};

/// What a system may bring that needs a term. The first four are in the order of Topology::kinds().
enum class ForceSource { bonds, angles, dihedrals, impropers, charges, pair_coefficients };

enum class CoulombMethod { pme, reaction_field, direct };

/// Once complete, it has those of the optional values that its method takes.
struct CoulombConfig {
  CoulombMethod method = CoulombMethod::pme;
  std::optional<double> cutoff, accuracy, epsilon_rf;
  double dielectric = 1;

  /// Single precision leaves too little room below this.
  bool wants_double() const { return accuracy && *accuracy < 1e-5; }
};

enum class WallSide { low, high };

struct WallConfig {
  WallKind kind = WallKind::lj93;
  Axis axis = Axis::z;
  WallSide side = WallSide::low;
  std::optional<Ramp> position;
  Ramp epsilon;
  std::optional<Ramp> sigma;
  double cutoff = 0;
};

struct PushConfig {
  std::string group;
  Vec3<Ramp> force;
};

struct ExternalConfig {
  ExternalKind kind = ExternalKind::point_mass;
  std::optional<double> mass, scale, a, b, speed, flattening;
  Vec3d center;
};

enum class GravityMethod { automatic, direct, fmm };
enum class SofteningKernel { plummer, spline, none };

struct GravityConfig {
  GravityMethod method = GravityMethod::automatic;
  double softening = 0;
  SofteningKernel kernel = SofteningKernel::plummer;
  std::optional<double> constant;
  double accuracy = 1e-3;
};

struct StageForcesConfig;

struct ForcesConfig {
  std::vector<std::optional<PairConfig>> pairs{pair_style_count()};
  std::optional<EamConfig> eam;
  std::optional<ThreeBodyConfig> sw, tersoff;
  std::optional<CoulombConfig> coulomb;
  std::optional<BondedConfig> bonds, angles, dihedrals, impropers;
  std::optional<SpecialConfig> special;
  OneOrMore<WallConfig> walls;
  std::optional<GravityConfig> gravity;
  OneOrMore<ExternalConfig> external;
  std::vector<PushConfig> pushes;  ///< These two are a stage's.
  bool in_double = false;
  OneOrMore<ForceSource> ignore;

  std::optional<PairConfig>& pair(PairStyle style) { return pairs.at(static_cast<size_t>(style)); }
  const std::optional<PairConfig>& pair(PairStyle style) const {
    return pairs.at(static_cast<size_t>(style));
  }
  Vec3d special_factors() const { return special ? special->lj : Vec3d{}; }
  bool has_friction() const { return pair(PairStyle::dpd) && pair(PairStyle::dpd)->temperature; }
  bool ignores(ForceSource source) const;
  bool has_pairs() const;
  bool needs_lists() const;
  bool has_many_body() const;
  bool only_gravity() const;
  /// In the order of Topology::kinds().
  std::array<const std::optional<BondedConfig>*, 4> interactions() const {
    return {&bonds, &angles, &dihedrals, &impropers};
  }

  void apply(const StageForcesConfig& stage);
  std::vector<std::filesystem::path*> files();
  /// Takes on those of a later deck's keys that only confirm what these terms did without them.
  void adopt_confirmations(const ForcesConfig& later, UnitSystem deck);
};

/// Terms that replace the deck's, and the keys of those that are left out.
struct StageForcesConfig {
  ForcesConfig terms;
  std::vector<std::string> removed;
};

}  // namespace mote
