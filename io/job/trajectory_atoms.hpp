// XTC, DCD and NetCDF files hold only coordinates, so the atoms of a run's own come from its deck.
#pragma once

#include <filesystem>

#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// Returns the system that the deck makes. If its input files are gone, this warns of what is `lost`.
std::optional<System> system_from_deck(const Config& config, const char* lost);

class TrajectoryAtoms {
 public:
  /// Returns nothing for any other file than such a trajectory in its run's folder.
  static std::optional<TrajectoryAtoms> of(const std::filesystem::path& file);

  const Config& config() const { return config_; }
  /// Gives a frame its types, names and bonds, unless the run's input is gone or has changed. Throws
  /// InputError.
  void label(Structure& frame) const;

 private:
  TrajectoryAtoms(std::filesystem::path file, Config config);

  std::filesystem::path file_;
  Config config_;
  std::optional<System> atoms_;
};

}  // namespace mote
