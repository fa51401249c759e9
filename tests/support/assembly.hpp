// Assembling systems from decks whose files are held in memory.
#pragma once

#include <algorithm>

#include "sim/builders/assemble.hpp"
#include "tests/support/support.hpp"

namespace mote::test {

struct Assembly {
  System system;
  std::string warnings;  ///< One on each line.
};

/// `system` is the value of that key, and any further lines of the deck.
inline Assembly assembled(const std::string& system, const std::map<std::string, Structure>& files = {},
                          const std::string& units = "lj") {
  const Deck deck = parse_deck("units: " + units + "\nforces: {gravity: {G: 1}}\nsystem: " + system);
  const auto read = [&](const PartConfig& part) { return files.at(part.main_file().stem().string()); };
  std::vector<std::string> warnings;
  Assembly assembly{deck.locating_errors([&] { return assemble_system(deck.config(), read, warnings); })};
  for (const std::string& warning : warnings)
    assembly.warnings += (assembly.warnings.empty() ? "" : "\n") + warning;
  return assembly;
}

inline Vec3d nearest_separation(const System& system, int32_t from, int32_t to) {
  const Box& box = system.state.box;
  Vec3d edges = box.in_edges(system.state.position[to] - system.state.position[from]);
  for (int axis = 0; axis < 3; ++axis) edges[axis] -= box.periodic(axis) ? std::round(edges[axis]) : 0;
  return box.along_edges(edges);
}

/// Between nearest images, shortest first.
inline std::vector<double> bond_lengths(const System& system) {
  const BondedList& bonds = system.topology.bonds;
  std::vector<double> lengths;
  for (size_t bond = 0; bond < bonds.size(); ++bond)
    lengths.push_back(norm(nearest_separation(system, bonds[bond][0], bonds[bond][1])));
  std::sort(lengths.begin(), lengths.end());
  return lengths;
}

}  // namespace mote::test
