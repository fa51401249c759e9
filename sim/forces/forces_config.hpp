// The deck's `forces`, as typed values.
#pragma once

#include <array>
#include <optional>

#include "kernels/physics/external_potential.hpp"
#include "sim/named.hpp"

namespace mote {

enum class Mixing { arithmetic, geometric, none };

struct LennardJonesPairConfig {
  std::array<std::string, 2> types;
  double epsilon = 0;
  double sigma = 0;
  std::optional<double> cutoff;
};

struct LennardJonesConfig {
  double cutoff = 0;
  bool shift = false;
  bool tail = false;
  Mixing mixing = Mixing::arithmetic;
  std::vector<LennardJonesPairConfig> coefficients;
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

struct ForcesConfig {
  std::optional<LennardJonesConfig> lj;
  std::optional<GravityConfig> gravity;
  OneOrMore<ExternalConfig> external;

  bool only_gravity() const { return !lj; }
};

}  // namespace mote
