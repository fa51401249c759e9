// The deck's `box`, `system` and `groups`, as typed values.
#pragma once

#include <filesystem>
#include <optional>

#include "kernels/core/vec3.hpp"
#include "sim/named.hpp"

namespace mote {

enum class Axis { x, y, z };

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

enum class LatticeKind { sc, bcc, fcc, hcp, diamond };

struct LatticeConfig {
  LatticeKind kind = LatticeKind::sc;
  Vec3<int64_t> cells;
  std::optional<Density> density;
  std::optional<double> constant;
  std::optional<double> c_over_a;
};

enum class MassFunctionKind { salpeter };

struct MassFunctionConfig {
  MassFunctionKind kind = MassFunctionKind::salpeter;
  double range = 100;
};

struct PlummerConfig {
  int64_t count = 0;
  std::optional<double> mass;
  std::optional<double> scale;
  std::optional<MassFunctionConfig> masses;
};

struct VelocitiesConfig {
  double temperature = 0;
};

/// Types by number or name, each with its share of the particles.
struct TypeMixture {
  Named<double> shares;
};

struct PartConfig {
  std::optional<std::string> name;
  std::optional<LatticeConfig> lattice;
  std::optional<PlummerConfig> plummer;
  std::optional<std::filesystem::path> file;
  std::optional<int64_t> frame;
  std::optional<TypeMixture> type;
  Vec3<int64_t> replicate{1, 1, 1};
  std::optional<VelocitiesConfig> velocities;
  Vec3d position;
  Vec3d velocity;
};

struct GroupConfig {
  std::optional<std::string> part;
};

}  // namespace mote
