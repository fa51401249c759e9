#include "sim/model/pair_hint.hpp"

#include <algorithm>
#include <array>

#include "sim/base/names.hpp"

namespace mote {

std::string bare_style(std::string_view style) {
  std::string name = lowercase(style);
  for (const std::string_view ending : {"/gpu", "/intel", "/kk", "/kk/device", "/kk/host", "/omp", "/opt"}) {
    if (name.ends_with(ending)) name.resize(name.size() - ending.size());
  }
  return name;
}

PairHint::PairHint(std::string_view style) : core(bare_style(style)) {
  // These are all ways to sum Coulomb's own law, among which the deck chooses.
  constexpr std::array<std::string_view, 9> sums = {"/coul/charmm", "/coul/charmmfsh", "/coul/cut",
                                                    "/coul/dsf",    "/coul/gromacs",   "/coul/long",
                                                    "/coul/msm",    "/coul/table",     "/coul/wolf"};
  const std::string whole = "/" + core;
  if (const size_t at = std::min(whole.find("/coul/"), whole.find("/tip4p/")); at != std::string::npos) {
    has_charges = true;
    has_other_charges = std::ranges::count(sums, std::string_view(whole).substr(at)) == 0;
    // A soft core changes the rest too.
    if (at > 0 && !core.ends_with("/soft")) core.resize(at - 1);
  }
  is_charmm = core == "lj/charmm" || core == "lj/charmmfsw";
  if (constexpr std::string_view linear = "/smooth/linear"; core.ends_with(linear)) {
    core.resize(core.size() - linear.size());
    ending = Ending::force_shifted;
  }
  if (core == "lj/sf") ending = Ending::force_shifted;
  if (core == "lj/charmm") ending = Ending::switched;
  if (core == "lj/charmmfsw") ending = Ending::charmm_force;
  if (core == "lj/gromacs") ending = Ending::gromacs_force;
  if (core == "lj/long" || core == "lj/smooth") ending = Ending::unsupported;
  states_mixing = core == arithmetic_lj_style || core == geometric_lj_style;
  if (core == "lj" || states_mixing || (core.starts_with("lj/") && ending != Ending::plain)) core = "lj/cut";
}

}  // namespace mote
