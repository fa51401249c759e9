// The leader writes every file. It asks for one id range at a time, so it holds only that and its own.
#pragma once

#include "sim/model/system.hpp"

namespace mote {

/// Every rank calls this, and the leader alone does the work, in which it may use for_each_piece().
void with_pieces(const System& system, const State& state, const std::function<void()>& work);

enum class PieceWith { state, interactions };

/// Visits a whole system once, or else each id range that has particles. A piece knows its place and the
/// whole system's totals, but not its groups or constraints.
void for_each_piece(const System& system, const State& state,
                    const std::function<void(const System&, const State&)>& visit,
                    PieceWith with = PieceWith::state);

/// Visits each piece's bonded interactions of one kind, with the number of them that come before.
void for_interactions_of_each_piece(
    const System& system, size_t kind,
    const std::function<void(const System&, const BondedList&, size_t)>& visit);

}  // namespace mote
