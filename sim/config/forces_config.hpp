// The deck's `forces`, as typed values.
#pragma once

#include <any>
#include <array>
#include <map>
#include <optional>

#include "kernels/math/box.hpp"
#include "sim/base/background.hpp"
#include "sim/base/ramp.hpp"
#include "sim/config/part_config.hpp"
#include "sim/config/potential_files.hpp"

namespace mote {

enum class Mixing { arithmetic, geometric, none };

/// The named styles have code of their own. The registry's potentials follow them.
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

enum class SwitchStyle { charmm, charmm_force, gromacs_force, openmm };
enum class VdwMethod { cutoff, pme };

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
  std::optional<std::string> file_style;  ///< This and the next say how to read a data file.
  std::optional<bool> file_cutoffs;
  std::optional<UnitSystem> units;  ///< This and the next say how to read `file`.
  std::optional<TableColumn> trust;
  std::optional<SwitchStyle> switch_style;  ///< This and the next two are for lj.
  std::optional<VdwMethod> method;
  std::optional<double> accuracy;

  /// Whether it has a switch that only Lennard-Jones can have.
  bool has_vdw_switch() const { return switch_style.value_or(SwitchStyle::charmm) != SwitchStyle::charmm; }
};

struct SpecialConfig {
  Vec3d lj, coulomb;
  bool has_lj = false, has_coulomb = false;  ///< Whether the deck gives them.
  bool count_twice = false;
};

/// What a system may bring that needs a term. It is an index into force_sources().
enum class ForceSource : size_t {};

struct PushConfig {
  std::string group;
  Vec3<Ramp> force;
};

enum class GravityMethod { automatic, direct, fmm };
enum class SofteningKernel { plummer, spline, none };

struct GravityConfig {
  GravityMethod method = GravityMethod::automatic;
  /// These two are the keys, whose defaults depend on others. Completing the deck sets the next two from
  /// them.
  std::optional<double> given_softening;
  std::optional<SofteningKernel> given_kernel;
  double softening = 0;
  SofteningKernel kernel = SofteningKernel::plummer;
  std::optional<double> constant;
  double accuracy = 1e-3;
  std::optional<double> small_below;
  std::optional<double> max_physical_softening;

  /// In a comoving run, every softening is multiplied by this.
  double softening_factor(double scale_factor) const {
    return max_physical_softening ? std::min(1.0, *max_physical_softening / (scale_factor * softening)) : 1;
  }
  /// Whether a body of this mass pulls on every other.
  bool is_source(double mass) const { return mass > 0 && mass >= small_below.value_or(0); }
};

struct StageForcesConfig;

/// The members are what several terms, or the builders and integrators, need to know. Every other term has
/// its config in `terms`.
struct ForcesConfig {
  std::vector<std::optional<PairConfig>> pairs{pair_style_count()};
  std::optional<SpecialConfig> special;
  std::optional<GravityConfig> gravity;
  std::map<std::string, std::any, std::less<>> terms;
  std::optional<Background> background;  ///< This comes from the deck's cosmology.
  std::vector<PushConfig> pushes;        ///< This and the next two come from a stage.
  bool in_double = false;
  bool shears = false;  ///< The box may lean without limit, which only tile lists follow.
  OneOrMore<ForceSource> ignore;

  /// T is an optional or a list, which is empty if the deck has no such term.
  template <class T>
  const T& term(std::string_view key) const {
    static const T none;
    const auto found = terms.find(key);
    return found == terms.end() ? none : std::any_cast<const T&>(found->second);
  }
  template <class T>
  T& edit_term(const std::string& key) {
    return std::any_cast<T&>(terms.try_emplace(key, T{}).first->second);
  }

  std::optional<PairConfig>& pair(PairStyle style) { return pairs.at(static_cast<size_t>(style)); }
  const std::optional<PairConfig>& pair(PairStyle style) const {
    return pairs.at(static_cast<size_t>(style));
  }
  /// A comoving run counts its time from the big bang.
  double first_time() const { return background ? background->first_time() : 0; }
  bool has_friction() const { return pair(PairStyle::dpd) && pair(PairStyle::dpd)->temperature; }
  bool ignores(std::string_view source) const;
  /// Whether a term acts on this source, such as the charges.
  bool uses(std::string_view source) const;
  bool wants_double() const;
  bool has_pairs() const;
  bool needs_lists() const;
  bool has_many_body() const;
  bool only_gravity() const;
  bool has_periodic_gravity(const Box& box) const { return gravity && box.any_periodic(); }
  bool adds_to_gravity() const;
  bool dissipates() const;
  void apply(const StageForcesConfig& stage);
  std::vector<std::filesystem::path*> files();
  /// Copies a later deck's keys where they only confirm what these terms assumed, so that a run can resume.
  void adopt_confirmations(const ForcesConfig& later, UnitSystem deck);
};

/// Terms that replace the deck's, and the keys of those that are left out.
struct StageForcesConfig {
  ForcesConfig given;
  std::vector<std::string> removed;
};

}  // namespace mote
