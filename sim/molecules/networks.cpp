#include "sim/molecules/networks.hpp"
#include "sim/molecules/connected_sets.hpp"

namespace mote {

Networks::Networks(const System& system) {
  std::vector<FixedDistance> distances = system.constraints.links;
  if (distances.empty()) return;
  ConnectedSets sets(system.size());
  for (const FixedDistance& distance : distances) sets.join(distance.tags[0], distance.tags[1]);
  std::ranges::stable_sort(distances, {},
                           [&](const FixedDistance& distance) { return sets.lowest(distance.tags[0]); });
  first_arm.resize(system.size() + 1);
  std::vector<int32_t> used_slots(system.size());
  for (const FixedDistance& distance : distances) {
    const auto [one, other] = distance.tags;
    if (links.empty() || sets.lowest(links.back().distance.tags[0]) != sets.lowest(one))
      all.push_back({static_cast<int32_t>(tags.size()), 0, static_cast<int32_t>(links.size()), 0});
    for (const int32_t tag : distance.tags) {
      if (first_arm[tag]++ > 0) continue;
      tags.push_back(tag);
      ++all.back().atoms;
    }
    const int32_t home = used_slots[other] < used_slots[one] ? other : one;
    links.push_back({distance, {home, used_slots[home]++}});
    slots = std::max(slots, used_slots[home]);
    ++all.back().links;
  }
  std::partial_sum(first_arm.begin(), first_arm.end(), first_arm.begin());
  arms.resize(first_arm.back());
  for (const NetworkLink& link : links) {
    arms[--first_arm[link.distance.tags[0]]] = {link.home, -1};
    arms[--first_arm[link.distance.tags[1]]] = {link.home, 1};
  }
}

/// Calls work(solver) for each network, measured at the system's positions.
static void for_each_solver(const System& system, const std::function<void(const NetworkSolver&)>& work) {
  const Networks networks(system);
  if (networks.all.empty()) return;
  std::vector<int32_t> indices = indices_below(system.size());
  std::vector<NetworkAtom> atoms(system.size());
  std::vector<LinkState> link_states(atoms.size() * networks.slots);
  const NetworkTables tables{
      networks.tags.data(), networks.links.data(), {networks.first_arm.data(), networks.arms.data()},
      networks.slots,       atoms.data(),          link_states.data()};
  for (const Network& network : networks.all) {
    const NetworkSolver solver{{}, network, tables, {indices.data()}, 0, system.mass.data()};
    solver.measure(system.state.box, [&](int32_t tag) { return system.state.position[tag]; });
    work(solver);
  }
}

std::optional<int32_t> restore_networks(System& system, double farthest_move) {
  std::optional<int32_t> culprit;
  std::vector<Vec3d>& positions = system.state.position;
  for_each_solver(system, [&](const NetworkSolver& solver) {
    solver.for_each_atom([&](int32_t tag, NetworkAtom& atom) { atom.other = positions[tag]; });
    if (!solver.restore(&NetworkAtom::other, system.state.box)) culprit = solver.first_tag();
    solver.for_each_atom([&](int32_t tag, const NetworkAtom& atom) {
      if (norm(atom.other - positions[tag]) > farthest_move) culprit = tag;
      positions[tag] = atom.other;
    });
  });
  return culprit;
}

void project_networks(System& system) {
  std::vector<Vec3d>& velocities = system.state.velocity;
  for_each_solver(system, [&](const NetworkSolver& solver) {
    solver.for_each_atom([&](int32_t tag, NetworkAtom& atom) { atom.velocity = velocities[tag]; });
    solver.project(&NetworkAtom::velocity);
    solver.for_each_atom([&](int32_t tag, const NetworkAtom& atom) { velocities[tag] = atom.velocity; });
  });
}

}  // namespace mote
