#include "io/deck/sweep.hpp"
#include "tests/fuzz/target.hpp"

int LLVMFuzzerTestOneInput(const std::uint8_t* data, std::size_t size) {
  using namespace mote;
  return fuzz::accept_or_refuse(data, size, [](std::istream& text) {
    const Sweep sweep(text, "deck.yaml");
    const std::string resolved = sweep.deck(sweep.jobs() - 1).resolved();
    std::istringstream again(resolved);
    try {
      fuzz::expect(Deck(again, "resolved.yaml").resolved() == resolved, "a resolved deck resolves to itself");
    } catch (const InputError& error) {
      fuzz::expect(false, error.what());
    }
  });
}
