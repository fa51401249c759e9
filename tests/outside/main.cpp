// Runs a deck's stages, and prints where its first particle ends.
#include <fmt/format.h>

#include <fstream>

#include "io/script/scripted_run.hpp"

int main(int count, char** words) {
  if (count != 2) return 2;
  const std::filesystem::path path = words[1];
  std::ifstream text(path);
  mote::ScriptedRun run(mote::read_deck_source(text, path, {}), path.parent_path(), {});
  run.run(std::nullopt);
  const mote::Vec3d first = run.state().position.front();
  fmt::print("{} {} {}\n", first.x, first.y, first.z);
}
