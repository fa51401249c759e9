#pragma once

namespace mote {

/// AMBER's unit of time goes this many times into a picosecond.
constexpr double amber_times_in_picosecond = 20.455;

}  // namespace mote
