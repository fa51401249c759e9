// An atomic cluster expansion, as a .yace file has it. Energies are in eV.
#pragma once

#include "kernels/learned/ace/ace_centers.hpp"
#include "sim/config/potential_files.hpp"
#include "sim/text/document.hpp"

namespace mote {

struct AceFile {
  static constexpr bool is_yaml = true;

  enum class Basis { cheb_exp_cos, cheb_pow, bessel };
  /// This says how the energy passes to the core's repulsion.
  enum class Core { density, distance, zbl };

  struct Bond {
    Basis basis = Basis::cheb_pow;
    int32_t terms = 0;  ///< Of the basis.
    double lambda = 0, cutoff = 0, taper = 0;
    std::vector<std::vector<std::vector<double>>> coefficients;  ///< By n, l and term.
    Core core = Core::density;
    double core_strength = 0, core_decay = 0, core_end = 0, core_width = 0;
  };

  /// A function is a sum of products of `rank` moments, which differ only in their m.
  struct Function {
    std::vector<int32_t> elements, ns, ls;  ///< For each factor. n counts from zero.
    std::vector<int32_t> ms;                ///< By product and factor.
    std::vector<double> coefficients;       ///< By product and density.
  };

  PotentialUnits units;
  std::vector<std::string> elements;
  std::vector<AceEmbedding> embeddings;
  std::vector<Bond> bonds;                       ///< By centre and neighbour.
  std::vector<std::vector<Function>> functions;  ///< By centre.

  const Bond& bond(size_t center, size_t other) const { return bonds[center * elements.size() + other]; }
};

/// Throws InputError.
void read_potential(std::istream& input, const std::string& name, UnitSystem units, AceFile& file,
                    ParseYaml parse);

}  // namespace mote
