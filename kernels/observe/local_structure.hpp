#pragma once

#include <array>

namespace mote {

/// The structures are numbered as in OVITO.
enum class LocalStructure { other, fcc, hcp, bcc, icosahedral };
inline constexpr std::array local_structure_names = {"other", "fcc", "hcp", "bcc", "icosahedral"};

}  // namespace mote
