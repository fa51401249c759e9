// Wording that several commands share.
#pragma once

#include <span>
#include <string>

#include "kernels/core/box.hpp"

namespace mote {

void print_warnings(std::span<const std::string> warnings);

std::string describe_box(const Box& box);
std::string describe_bytes(double bytes);
std::string describe_duration(double seconds);

}  // namespace mote
