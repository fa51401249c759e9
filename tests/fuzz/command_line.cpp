// Each line is tried as a --set, a quantity and a --walltime.
#include "io/deck/deck.hpp"
#include "sim/text/quantity.hpp"
#include "tests/fuzz/target.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mote;
  fuzz::accept_or_refuse(data, size, [](std::istringstream& text) {
    fuzz::expect(std::isfinite(parse_quantity(text.str()).in(units_of(UnitSystem::real), dimensions::time)),
                 "a quantity is finite");
  });
  fuzz::accept_or_refuse(data, size, [](std::istringstream& text) {
    fuzz::expect(parse_wall_time(text.str()) > 0, "a wall time is positive");
  });
  return fuzz::accept_or_refuse(data, size, [](std::istream& text) {
    std::vector<std::string> overrides;
    for (std::string line; std::getline(text, line);) overrides.push_back(line);
    std::istringstream deck(
        "units: solar\nsystem: {plummer: {count: 9, mass: 1, scale: 1}}\nforces: {gravity: {}}\n"
        "run: [{name: a, steps: 1, dt: 1}, {time: 2, dt: 1}]\n");
    fuzz::expect(!Deck(deck, "deck.yaml", overrides).resolved().empty(), "a valid deck resolves");
  });
}
