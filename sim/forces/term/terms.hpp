// The short-range terms. Each describe_ function checks its term against the system with no device, adds any
// warnings, and throws KeyError. The replicas must outlive what a make_ function returns.
#pragma once

#include <memory>

#include "sim/base/elements.hpp"
#include "sim/forces/term/force_term.hpp"
#include "sim/parameters/pair_table.hpp"

namespace mote {

using TermPointer = std::unique_ptr<ForceTerm>;

struct TermSummary {
  std::string line;
  double cutoff = 0;
  std::vector<std::string> warnings;
};

/// For lj with a plain or shifted cutoff, and wca.
TermPointer make_lennard_jones(const TermContext& context, const PairConfig& config,
                               std::span<const System> replicas);
TermPointer make_any_potential(const TermContext& context, const PairConfig& config, const System& system);
TermPointer make_formula(const TermContext& context, const PairConfig& config, const System& system);
/// Throws KeyError where the energy or the force at a cutoff is not finite.
void check_formula(const PairConfig& config, const PairTable& table);
TermPointer make_dpd_friction(const TermContext& context, const PairConfig& config, const System& system);

TermSummary describe_pairs(const PairConfig& config, const System& system);

TermSummary describe_eam(const EamConfig& config, const System& system);
/// Each type's element, if the term takes it in, with the file's mass or zero. The config holds the symbols.
std::vector<std::optional<Element>> elements_under_eam(const EamConfig& config, const System& system);
TermPointer make_eam(const TermContext& context, const EamConfig& config, const System& system);

enum class ThreeBodyStyle { sw, tersoff };
TermSummary describe_three_body(ThreeBodyStyle style, const ThreeBodyConfig& config, const System& system);
std::vector<std::optional<Element>> elements_under_three_body(ThreeBodyStyle style,
                                                              const ThreeBodyConfig& config,
                                                              const System& system);
TermPointer make_three_body(const TermContext& context, ThreeBodyStyle style, const ThreeBodyConfig& config,
                            const System& system);

TermSummary describe_bonds(const ForcesConfig& forces, const System& system);
TermPointer make_bonds(const TermContext& context, const BondedConfig& config, const System& system);
TermSummary describe_angles(const BondedConfig& config, const System& system);
TermPointer make_angles(const TermContext& context, const BondedConfig& config, const System& system);

enum class TorsionKind { dihedral, improper };
TermSummary describe_torsions(TorsionKind kind, const ForcesConfig& forces, const System& system);
TermPointer make_torsions(const TermContext& context, TorsionKind kind, const ForcesConfig& forces,
                          const System& system);

/// The ends of a CHARMM dihedral, which feel this share of plain Lennard-Jones and Coulomb forces.
struct OneFourPair {
  int32_t first, last;
  double weight;
};
std::vector<OneFourPair> one_four_pairs_of(const ForcesConfig& forces, const System& system);
TermPointer make_one_four_pairs(const TermContext& context, std::span<const OneFourPair> pairs,
                                const PairConfig& lennard_jones, const System& system);

TermSummary describe_coulomb(const ForcesConfig& forces, const System& system, const Units& units);
/// Whether the Coulomb term's sweep takes in the Lennard-Jones term, which is then not made.
bool coulomb_includes_vdw(const ForcesConfig& forces, const System& system);
TermPointer make_coulomb(const TermContext& context, const ForcesConfig& forces,
                         std::span<const System> replicas);

TermSummary describe_walls(std::span<const WallConfig> walls, const System& system);
TermPointer make_walls(const TermContext& context, std::span<const WallConfig> walls, const System& system);
TermPointer make_pushes(const TermContext& context, std::span<const PushConfig> pushes, const System& system);

}  // namespace mote
