// Wording that several commands share.
#pragma once

#include <span>
#include <string>

#include "kernels/math/box.hpp"

namespace mote {

enum class ExitStatus { done = 0, failed = 1, bad_input = 2, stopped = 75 };

/// Prints the error, and returns the status that it calls for.
ExitStatus report_error(const std::exception& error, const std::string& context = "") noexcept;

void print_warnings(std::span<const std::string> warnings, const std::string& context = "");

std::string describe_box(const Box& box);
std::string describe_bytes(double bytes);
std::string describe_duration(double seconds);

}  // namespace mote
