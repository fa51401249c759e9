// What the declarations of the deck's keys provide.
#pragma once

#include "sim/config/config.hpp"
#include "sim/keys/keys.hpp"

namespace mote {

/// Errors go to the reader, whose units must be config.units.
void read_config(const Document& deck, DeckReader& reader, Config& config);
Document write_config(const Config& config);
void read_view(const Document& view, DeckReader& reader, ViewConfig& config);
Document write_view(const ViewConfig& config);
Document deck_schema();

}  // namespace mote
