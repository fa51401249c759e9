// Round numbers for the axes of charts and legends.
#pragma once

#include <string>
#include <vector>

namespace mote {

/// The largest of 1, 2 or 5 times a power of ten that is not above this.
double round_step(double most);

struct Tick {
  double value;
  std::string label;
};

/// About `wanted` round values from low to high, labelled with as many digits as tell them apart.
std::vector<Tick> ticks_between(double low, double high, int wanted, bool logarithmic = false);

}  // namespace mote
