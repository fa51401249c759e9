#pragma once

#include "sim/builders/cosmology/density_field.hpp"
#include "sim/config/config.hpp"
#include "sim/model/system.hpp"
#include "sim/structure/structure.hpp"

namespace mote {

/// Returns the box of a system of these parts, if it has one. Throws KeyError.
std::optional<Box> box_of_parts(const BoxConfig& wanted, std::span<const Structure> parts);

/// A run starts with its constraints met. For its forces alone, the atoms of a topology stay where they are.
enum class StartFor { run, forces };

/// Builds or reads each part, applies its modifiers and joins them. With `ranks` each gets its id range, and
/// `read` must give each a share of the rows. Throws KeyError.
System assemble_system(const Config& config, const StructureReader& read, std::vector<std::string>& warnings,
                       Communicator* ranks = nullptr, StartFor start = StartFor::run,
                       const DeviceMaker& make_device = {});

}  // namespace mote
