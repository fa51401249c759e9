#include "io/support/yaml.hpp"
#include "sim/forces/learned/ace_file.hpp"
#include "sim/forces/learned/nep_file.hpp"
#include "sim/forces/manybody/eam_file.hpp"
#include "sim/forces/manybody/meam_file.hpp"
#include "sim/forces/manybody/triplet_file.hpp"
#include "sim/formula/lowering.hpp"
#include "sim/formula/parser.hpp"
#include "tests/fuzz/target.hpp"

namespace {

template <class File, class... More>
void try_as(const std::uint8_t* data, std::size_t size, More... more) {
  mote::fuzz::accept_or_refuse(data, size, [&](std::istream& text) {
    File file;
    mote::read_potential(text, "input", mote::UnitSystem::metal, file, more...);
  });
}

}  // namespace

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  try_as<mote::EamFile>(data, size);
  try_as<mote::TripletFile>(data, size);
  try_as<mote::NepFile>(data, size);
  try_as<mote::AdpFile>(data, size);
  try_as<mote::MeamLibrary>(data, size);
  try_as<mote::MeamParameters>(data, size);
  try_as<mote::AceFile>(data, size, mote::parse_yaml_model);
  try_as<mote::PairTableFile>(data, size);
  return mote::fuzz::accept_or_refuse(data, size, [](std::istringstream& text) {
    mote::ParsedFormula formula = mote::parse_formula(text.str());
    mote::lower_formula(formula.expressions, formula.energy);
  });
}
