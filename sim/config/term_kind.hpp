// All that the program knows of a force term apart from its arithmetic. Each term implements TermKind beside
// that arithmetic, and sim/forces/registry.cpp lists them. Other code loops over that list.
#pragma once

#include <memory>
#include <set>

#include "kernels/core/device.hpp"
#include "sim/base/elements.hpp"
#include "sim/base/required.hpp"
#include "sim/config/forces_config.hpp"
#include "sim/model/system.hpp"

namespace mote {

class Archive;
class ForceTerm;
class Section;
struct ItemErrors;
struct TermContext;

/// Gravity alone has its own integrators, checks and snapshots. One molecular term rules those out.
enum class TermFamily { gravity, molecular, either };

/// A many-body term may need the neighbours of its ghosts, which doubles the halo.
enum class ListUse { none, pairs, many_body, many_body_with_ghosts };

/// A push changes the momentum without limit. Walls and wells keep it bounded.
enum class MomentumChange { none, pushed, confined };

/// Terms are evaluated in this order. A pair term is last, so that its kernel can also move the particles.
enum class EvaluationOrder { field, bonded, by_neighbor, embedding, pair };

/// Where a deck may give a term's key. A term that is part of another, or comes from a stage's key, has none.
enum class KeyPlace { none, deck, deck_and_stages };

struct TermLabel {
  Required<std::string> key;  ///< Under `forces`.
  Required<KeyPlace> place;
  /// The source is what the term uses of the system, as `forces.ignore` names it: "bonds", say. It may be
  /// empty.
  Required<std::string> source;
  /// Its energy's column in the log, or empty. Terms that name the same column add up in it.
  Required<std::string> column;
};

struct TermNeeds {
  Required<TermFamily> family;
  Required<ListUse> lists;
  Required<MomentumChange> momentum;
  Required<EvaluationOrder> order;
  /// If a term reads only the first replica's box, replicas in one batch must have equal boxes.
  Required<bool> reads_first_box;
  /// Each of these is empty, or says for the user's message what stands in the way.
  Required<const char*> obstacle_to_batching, obstacle_to_dividing, obstacle_to_two_dimensions;
  /// A term that keeps places as fractions of the edges cannot follow a box whose tilts change.
  bool follows_shear = true;
  /// An integrator can take such a term only if it lists the term's key.
  bool adds_to_gravity = false;
  bool dissipates = false;
};

struct TermSummary {
  std::string line;  ///< For `mote check`. It may be empty.
  std::vector<std::string> warnings;
};

/// How far the neighbour lists must reach for a term.
struct TermReach {
  double cutoff = 0;
  std::string key;          ///< The deck's key that sets the cutoff.
  double least_radius = 0;  ///< Lists of at least this radius pay, whatever the usual skin.
  bool has_dense_kernel = false;
};

/// For each particle, a sort holds a key and an index in its input, its output and its scratch copy.
constexpr double sort_bytes = 3 * (sizeof(uint64_t) + sizeof(int32_t));

struct MemoryQuery {
  const ForcesConfig& forces;
  const System& system;
  Precision precision;
  double list_entries = 0;    ///< The room in each particle's neighbour list.
  double position_bytes = 0;  ///< Of one packed position.
};

/// Every function but declare(), is_in() and replace() is called only with forces that have the term.
class TermKind {
 public:
  using AddPartner = std::function<void(int32_t tag, int32_t partner)>;

  explicit TermKind(TermLabel given) : label(std::move(given)) {}
  virtual ~TermKind() = default;

  const TermLabel label;
  const std::string& key() const { return label.key.value; }
  virtual void declare(Section& section, ForcesConfig& forces) const = 0;
  virtual bool is_in(const ForcesConfig& forces) const = 0;
  /// Sets the term as a stage gives it, which may be not at all.
  virtual void replace(ForcesConfig& forces, const ForcesConfig& of_stage) const = 0;
  /// Lists the term's files, since a checkpoint must know them by their contents.
  virtual std::vector<std::filesystem::path*> files(ForcesConfig& forces) const = 0;
  virtual TermNeeds needs(const ForcesConfig& forces) const = 0;

  /// Checks the term against the system, with no device. Throws KeyError.
  virtual TermSummary describe(const ForcesConfig& forces, const System& system,
                               const Units& units) const = 0;
  /// The cutoff is zero if the term needs no lists.
  virtual TermReach reach(const ForcesConfig& forces, const System& system) const = 0;
  /// Names each particle whose position another reads by its tag, so that ranks keep it as a ghost.
  virtual void list_partners(const ForcesConfig& forces, const System& system,
                             const AddPartner& add) const = 0;
  /// Returns the element of each type that the term acts on. It is empty if the term has no elements.
  virtual std::vector<std::optional<Element>> elements(const ForcesConfig& forces,
                                                       const System& system) const = 0;
  /// Counts the term's device arrays, apart from the energy and virial of each of its columns.
  virtual double bytes_per_particle(const MemoryQuery& query) const = 0;

  /// Returns null if another term does this one's work. The replicas must outlive the term.
  virtual std::unique_ptr<ForceTerm> make(const TermContext& context, const ForcesConfig& forces,
                                          std::span<const System> replicas) const = 0;

  // The other functions have defaults, since leaving one out cannot make a result wrong.

  /// Fills defaults that depend on other keys. For a stage's term, `in_effect` includes the deck's terms.
  virtual void complete(ForcesConfig& /*forces*/, const ForcesConfig& /*in_effect*/, const Units& /*units*/,
                        const ItemErrors& /*errors*/) const {}
  /// Adds the term with no keys, if it is one that topology files bring and the deck has not named it.
  virtual void add_for_topology(ForcesConfig& /*forces*/) const {}
  /// A term that was added for a topology may find nothing in it to act on.
  virtual bool acts_on(const System& /*system*/) const { return true; }
  /// Names the columns of the log that the term fills with something other than an energy.
  virtual std::vector<std::string> value_names(const ForcesConfig& /*forces*/) const { return {}; }
  /// Whether the log gets a column for a correction beyond the cutoff.
  virtual bool has_tail(const ForcesConfig& /*forces*/) const { return false; }
  /// Whether the term keeps lists that serve every pair, and counts their memory as its own.
  virtual bool has_own_lists(const ForcesConfig& /*forces*/, const System& /*system*/) const { return false; }
  /// Lists the pairs of types whose nuclei the term repels by ZBL, each in both orders.
  virtual std::set<std::pair<size_t, size_t>> pairs_with_zbl(const ForcesConfig& /*forces*/,
                                                             const System& /*system*/) const {
    return {};
  }
  /// Whether its term gives the right shares of the heat current. Otherwise that is refused.
  virtual bool has_heat_current() const { return false; }
  /// Whether the default precision should be double.
  virtual bool wants_double(const ForcesConfig& /*forces*/) const { return false; }
  /// Copies a later deck's keys where they only confirm what the term assumed, so that a run can resume.
  virtual void adopt_confirmations(ForcesConfig& /*forces*/, const ForcesConfig& /*later*/,
                                   UnitSystem /*units*/) const {}
  /// Settles a choice that the deck leaves open as the run in this checkpoint had it. Returns whether it did.
  virtual bool keep_choices(ForcesConfig& /*forces*/, const System& /*system*/,
                            const Archive& /*checkpoint*/) const {
    return false;
  }
  /// These two let a limit refuse a deck before its system is built. The first throws KeyError.
  virtual void check_count(const ForcesConfig& /*forces*/, double /*fewest*/,
                           double /*most_with_mass*/) const {}
  virtual std::optional<TermReach> reach_in_deck(const ForcesConfig& /*forces*/) const {
    return std::nullopt;
  }
};

using TermKinds = std::vector<std::unique_ptr<const TermKind>>;

/// The registry. It is defined with the terms, above this layer.
const TermKinds& term_kinds();

/// Lists every term's source once.
const std::vector<std::string>& force_sources();
/// Lists the kinds of these forces' terms, in the registry's order.
std::vector<const TermKind*> kinds_in(const ForcesConfig& forces);

/// Whether the needs of any of these terms pass the test.
bool any_term(const ForcesConfig& forces, const std::function<bool(const TermNeeds&)>& test);

/// Returns the first obstacle of this sort among the terms, or an empty string.
std::string obstacle_in(const ForcesConfig& forces, Required<const char*> TermNeeds::*obstacle);

}  // namespace mote
