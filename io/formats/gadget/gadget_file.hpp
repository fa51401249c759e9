// One Gadget file as it is stored, whatever its dialect. These functions throw InputError with the reason
// alone; read_gadget() adds the file's name.
#pragma once

#include <filesystem>
#include <istream>
#include <span>

#include "io/formats/gadget/gadget.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// The powers of the scale factor and of h by which a stored number is multiplied, if the file gives them.
struct GadgetPowers {
  std::optional<double> a, h;
};

struct GadgetHeader {
  std::string dialect;
  std::vector<int64_t> counts, totals;  ///< By PartType: in this file, and in its whole set.
  std::vector<double> mass_table;       ///< Zero where each body has its own.
  int64_t files = 1;
  bool says_it_is_alone = false;  ///< One that does not count its files may yet be one of a set.
  double time = 0, redshift = 0, omega_matter = 0, hubble = 0;
  std::optional<double> omega_lambda;
  std::optional<double> w0, wa;
  Vec3d box_size;
  std::optional<bool> comoving;
  std::optional<GadgetUnits> units;
  double gravitational_constant = 0;  ///< Zero unless the file sets its own.
  std::string unknown_unit;           ///< Of a dataset.
  GadgetPowers length_powers, mass_powers, velocity_powers;
  bool is_swift = false;
  bool is_own = false;
};

/// Bodies in the file's units. Their labels are PartTypes, unless Mote wrote the file.
struct StoredBodies : Structure {
  // Only Mote's files have these, each of them optional.
  std::vector<double> exact_mass, energy;
  std::vector<Vec3d> acceleration;
};

GadgetHeader read_gadget_binary_header(std::istream& file);
void append_gadget_binary(std::istream& file, const GadgetHeader& header, StoredBodies& bodies);

GadgetHeader read_gadget_hdf5_header(const std::filesystem::path& path);
void append_gadget_hdf5(const std::filesystem::path& path, const GadgetHeader& header, StoredBodies& bodies);

/// Names the type that another program's PartType becomes.
std::string name_of_part_type(size_t part_type);

/// Checks the headers of a whole set against each other, and that a run could hold its bodies.
void check_gadget_headers(std::span<const GadgetHeader> members);

std::optional<StatedCosmology> cosmology_in(const GadgetHeader& header);

/// Checks the values, names the types and converts the units. `name` is for the warnings.
Structure interpret_gadget(StoredBodies bodies, GadgetHeader header, std::optional<UnitSystem> units,
                           CosmicLengths lengths, const std::string& name);

}  // namespace mote
