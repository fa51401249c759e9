#pragma once

namespace mote {

/// With OVITO's numbers.
enum class LocalStructure { other, fcc, hcp, bcc, icosahedral };

}  // namespace mote
