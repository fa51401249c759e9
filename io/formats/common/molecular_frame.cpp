#include "io/formats/common/molecular_frame.hpp"
#include "sim/model/leader_output.hpp"

namespace mote {

MolecularFrame MolecularFrame::of(const System& system, const State& state, UnitSystem units) {
  const double picoseconds = units_of(units).si.value().time / 1e-12;
  MolecularFrame frame{state.step, state.time * picoseconds};
  if (system.has_box) frame.box = state.box;
  for_each_piece(system, state, [&](const System& /*piece*/, const State& own) {
    frame.position.insert(frame.position.end(), own.position.begin(), own.position.end());
    for (const Vec3d velocity : own.velocity) frame.velocity.push_back(velocity * (1 / picoseconds));
  });
  return frame;
}

void check_units_are_atomic(const System& /*system*/, std::optional<UnitSystem> units) {
  if (!is_atomic(units.value_or(UnitSystem::metal)))
    throw InputError("this format is for atoms, so it needs metal or real units");
}

}  // namespace mote
