#include "sim/archive.hpp"

#include <sstream>

namespace mote {

void Archive::keep(const std::string& name, Box& box) {
  keep(name + "/xy", box.xy);
  keep(name + "/xz", box.xz);
  keep(name + "/yz", box.yz);
  for (int axis = 0; axis < 3; ++axis) {
    const std::string along = name + "/" + "xyz"[axis];
    bool periodic = box.periodic(axis);
    keep(along + "/origin", box.origin[axis]);
    keep(along + "/size", box.size[axis]);
    keep(along + "/periodic", periodic);
    if (restoring_) box.boundary[axis] = periodic ? Boundary::periodic : Boundary::open;
  }
}

void Archive::keep(const std::string& name, std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  keep(name, text);
  std::istringstream stream(text);
  lines.clear();
  for (std::string line; std::getline(stream, line);) lines.push_back(line);
}

}  // namespace mote
