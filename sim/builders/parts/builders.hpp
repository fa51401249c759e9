// Builders make a part and modifiers change one. All throw InputError for what they cannot do.
#pragma once

#include <functional>
#include <span>

#include "sim/config/config.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

class TypeTable;

constexpr const char* no_gravitational_constant =
    "these units have no gravitational constant: give forces.gravity.G";

/// What the builders of gravitating systems need from the rest of the deck.
struct GravitySetting {
  double constant = 1;
  double solar_mass = 1;  ///< One in reduced units.
  SofteningKernel kernel = SofteningKernel::plummer;
  /// The softening of the bodies that the builder gives this type.
  std::function<double(std::string_view type)> softening_of;
  PartRandom random;
};

/// `mean_mass` turns a mass density into a number density. With `ranks`, each builds its id range.
Structure build_lattice(const LatticeConfig& lattice, std::optional<double> mean_mass, Communicator* ranks);
/// Builds the deck's next part, which keeps clear of the earlier ones.
Structure build_packing(const Config& config, std::span<const Structure> earlier, const TypeTable& types,
                        std::optional<double> mean_mass, Communicator* ranks);
/// The config must be complete. Positions are unwrapped.
Structure build_polymers(const PolymersConfig& polymers, std::optional<double> mean_mass, PartRandom random,
                         Communicator* ranks);

/// Builds a part with `molecules`. If it sets a box of its own, its solutes among the earlier parts are made
/// whole and give up theirs.
Structure build_molecules(const Config& config, std::span<Structure> earlier, const TypeTable& types,
                          const StructureReader& read, Communicator* ranks);
/// Reads the recipe's file or topology, or the file of its `molecules`. Every rank calls it.
Structure read_part(const Config& config, const PartConfig& recipe, const StructureReader& read,
                    Communicator* ranks);

/// Each type's fraction of a chain that has a pattern.
TypeMixture bead_shares(const PolymersConfig& polymers);

/// Throws unless the directions are at right angles and right-handed, as build_lattice() needs.
void check_orientation(const LatticeConfig& lattice);

// Systems in equilibrium, at rest about the origin. Their configs must be complete.
Structure build_plummer(const PlummerConfig& plummer, const GravitySetting& setting);
Structure build_king(const KingConfig& king, const GravitySetting& setting);
Structure build_cusp(const CuspConfig& cusp, const GravitySetting& setting);
Structure build_galaxy(const GalaxyConfig& galaxy, const GravitySetting& setting);

/// Pairs some of a sphere's stars, and keeps their number and masses.
void pair_into_binaries(Structure& part, const BinariesConfig& binaries, const GravitySetting& setting);

/// The orbits are about the origin, for G M = 1.
Structure build_belt(const BeltConfig& belt, const GravitySetting& setting);

/// The list must have passed the deck's checks. Errors name their body below `key`.
Structure build_bodies(std::span<const BodyConfig> bodies, std::optional<double> gravitational_constant,
                       PartRandom random, const std::string& key);

/// Throws unless a system of this many particles is allowed, and could fit in this machine's memory.
void check_particle_count(double count, const Communicator* ranks = nullptr);

/// Gives each type its exact share of the particles, at random.
void assign_types(Structure& part, const TypeMixture& mixture, PartRandom random);

/// Returns the largest id on any rank, or zero if none is positive.
int64_t largest_id(std::span<const int64_t> ids, const IdRange& id_range);

/// What must be added to these ids for all of them to follow `largest`.
int64_t id_shift(int64_t largest, std::span<const int64_t> ids, const IdRange& id_range);

/// Gives each water a site on its bisector, with the oxygen's charge. The sites' ids follow the part's.
void add_tip4p_sites(Structure& part, double distance, const Config& config, const TypeTable& types);

/// Tiles the box with copies. Each copy's ids and molecule ids follow the largest of the copy before.
void replicate(Structure& part, Vec3<int64_t> copies);

/// Surfaces count as inside. A sphere or cylinder with no centre of its own has `middle`.
bool region_contains(const RegionConfig& region, Vec3d middle, Vec3d point);

enum class Carving { keep, remove };

/// Keeps or removes what lies in any of the recipe's regions. Throws KeyError if that would split a molecule
/// and the recipe does not say what to do with it.
void carve(Structure& part, const PartConfig& recipe, Carving carving, const std::string& key);

/// Gaussian velocities with no net momentum and exactly this temperature, for 3N - 3 degrees of freedom.
void draw_velocities(std::span<Vec3d> velocity, std::span<const double> mass, double temperature,
                     const Units& units, PartRandom random, const IdRange& id_range, int dimensions = 3);

/// Subtracts the mass-weighted mean.
void remove_mean(std::span<Vec3d> values, std::span<const double> mass, const IdRange& id_range = {});

}  // namespace mote
