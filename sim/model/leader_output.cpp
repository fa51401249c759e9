#include "sim/model/leader_output.hpp"

namespace mote {
namespace {

constexpr const char* with_interactions = "interactions";

template <class SystemType, class StateType, class Visit>
void for_each_wanted_array(const std::string& wanted, SystemType& system, StateType& state,
                           const Visit& visit) {
  const auto each = [&](auto&... arrays) { (visit(arrays), ...); };
  System::for_each_constant_array(system, visit);
  if (wanted == with_interactions) {
    for (auto* interactions : system.topology.kinds()) each(interactions->type, interactions->members);
    return;
  }
  each(state.position, state.velocity, state.acceleration, state.energy);
  for (auto& field : state.fields) visit(field.second);
}

}  // namespace

void with_pieces(const System& system, const State& state, const std::function<void()>& work) {
  if (system.id_range.is_whole()) return work();
  Communicator& ranks = *system.id_range.ranks;
  ranks.serve_leader(work, [&](const std::string& wanted) {
    for_each_wanted_array(wanted, system, state, [&](const auto& values) { ranks.send_to(0, values); });
  });
}

void for_each_piece(const System& system, const State& state,
                    const std::function<void(const System&, const State&)>& visit, PieceWith with) {
  if (system.size() > 0 || system.id_range.is_whole()) visit(system, state);
  if (system.id_range.is_whole()) return;
  Communicator& ranks = *system.id_range.ranks;
  const std::string wanted = with == PieceWith::interactions ? with_interactions : "state";
  System piece{.type_names = system.type_names,
               .has_box = system.has_box,
               .note = system.note,
               .census = system.census};
  if (with == PieceWith::interactions) piece.topology = system.topology.without_interactions();
  State piece_state{state.step, state.time, state.box};
  for (const auto& field : state.fields) piece_state.fields.emplace_back(field.first, 0);
  int64_t first = system.size();
  for (int32_t rank = 1; rank < ranks.size(); ++rank, first += piece.size()) {
    ranks.send_to(rank, wanted);
    for_each_wanted_array(wanted, piece, piece_state,
                          [&](auto& values) { ranks.receive_from(rank, values); });
    piece.id_range = {nullptr, first, system.total() - piece.size()};
    if (piece.size() > 0) visit(piece, piece_state);
  }
}

void for_interactions_of_each_piece(
    const System& system, size_t kind,
    const std::function<void(const System&, const BondedList&, size_t)>& visit) {
  if (system.topology.kinds().at(kind)->total() == 0) return;
  size_t before = 0;
  const auto visit_interactions = [&](const System& piece, const State& /*state*/) {
    const BondedList& interactions = *piece.topology.kinds().at(kind);
    if (interactions.size() > 0) visit(piece, interactions, before);
    before += interactions.size();
  };
  for_each_piece(system, {}, visit_interactions, PieceWith::interactions);
}

}  // namespace mote
