#include "sim/comm/archive.hpp"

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

void Archive::put_lines(const std::string& name, const std::vector<std::string>& lines) {
  std::string text;
  for (const std::string& line : lines) text += line + '\n';
  put(name, std::move(text));
}

std::vector<std::string> Archive::lines(const std::string& name) const {
  std::vector<std::string> found;
  std::istringstream text(get<std::string>(name));
  for (std::string line; std::getline(text, line);) found.push_back(line);
  return found;
}

void Archive::keep(const std::string& name, std::vector<std::string>& lines) {
  if (!restoring_) return put_lines(name, lines);
  lines = this->lines(name);
}

void Archive::with_divided_entries(const std::function<void()>& work) const {
  if (divided_.empty()) return work();
  Communicator& ranks = *divided_.begin()->second.id_range.ranks;
  ranks.serve_leader(work, [&](const std::string& name) {
    std::visit([&](const auto& values) { ranks.send_to(0, values); }, entries_.at(name));
  });
}

}  // namespace mote
