// The sections whose keys are declared in files of their own. The rest of each file's functions are static
// members of the namespace, not of an unnamed one, so that the codecs' look-up finds them.
#pragma once

#include "sim/keys/codecs.hpp"

namespace mote {

/// Declares a key for a length that must be positive, such as a radius.
template <class T>
Key& declare_length(Section& s, const char* name, T& target, const char* help) {
  return s.key(name, target, help).in(dimensions::length).positive();
}

void declare(Section& s, BoxConfig& c);
void declare(Section& s, PartConfig& c);
void declare(Section& s, PlummerConfig& c);
void declare(Section& s, KingConfig& c);
void declare(Section& s, HernquistConfig& c);
void declare(Section& s, NfwConfig& c);
void declare(Section& s, GalaxyConfig& c);
void declare(Section& s, BeltConfig& c);
void declare(Section& s, CosmologyConfig& c);
void declare(Section& s, DensityFieldConfig& c);
void declare(Section& s, BinariesConfig& c);
void declare(Section& s, BodyConfig& c);
void declare(Section& s, OrbitConfig& c);
void declare(Section& s, GroupConfig& c);
void declare(Section& s, ForcesConfig& c);

/// Declares the force terms that a stage can change.
void declare_stage_terms(Section& s, ForcesConfig& c);
void declare(Section& s, StageConfig& c);
void declare(Section& s, OutputConfig& c);
void declare(Section& s, ObservableConfig& c);
void declare(Section& s, ViewConfig& c);

}  // namespace mote
