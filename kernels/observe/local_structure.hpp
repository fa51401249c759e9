#pragma once

#include <array>

namespace mote {

/// With OVITO's numbers.
enum class LocalStructure { other, fcc, hcp, bcc, icosahedral };
inline constexpr std::array local_structure_names = {"other", "fcc", "hcp", "bcc", "icosahedral"};

}  // namespace mote
