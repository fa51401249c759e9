#pragma once

#include <functional>

#include "sim/builders/structure.hpp"
#include "sim/config.hpp"
#include "sim/system.hpp"

namespace mote {

using StructureReader = std::function<Structure(const std::filesystem::path&, std::optional<int64_t> frame)>;

/// That of a system of these parts, if it has one. Throws KeyError.
std::optional<Box> box_of_parts(const BoxConfig& wanted, std::span<const Structure> parts);

/// Builds or reads each part, applies its modifiers and joins them. With `ranks` each gets its slice, and
/// `read` must give each a share of the rows. Throws KeyError.
System assemble_system(const Config& config, const StructureReader& read, std::vector<std::string>& warnings,
                       Ranks* ranks = nullptr);

}  // namespace mote
