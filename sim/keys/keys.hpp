// A key is declared once, bound to a member of the config. Reading, errors, the resolved deck, the JSON
// Schema and the reference all come from that declaration.
#pragma once

#include <deque>
#include <filesystem>
#include <functional>
#include <limits>

#include "sim/base/background.hpp"
#include "sim/text/document.hpp"
#include "sim/text/quantity.hpp"

namespace mote {

/// What a value must satisfy. The rules of a list or vector apply to each number in it.
struct Rules {
  Dimension dimension;
  double minimum = -std::numeric_limits<double>::infinity();
  bool minimum_excluded = false;
  double maximum = std::numeric_limits<double>::infinity();

  /// Throws InputError.
  void check(double value) const;
  /// Adds the range and the dimension to a schema.
  void describe(Document& schema) const;
};

/// The state of one pass over a deck. It collects errors, so that all are reported together.
class DeckReader {
 public:
  DeckReader(const UnitSystem& units, std::filesystem::path folder, ParseYaml parse = nullptr)
      : units_(units), folder_(std::move(folder)), parse_model_(parse) {}

  const Units& units() const { return units_of(units_); }
  UnitSystem unit_system() const { return units_; }
  const std::filesystem::path& folder() const { return folder_; }
  ParseYaml parse_model() const { return parse_model_; }
  const std::vector<std::string>& errors() const { return errors_; }
  /// The reader follows this member of the config, which is read before any key that depends on it.
  void follow(const std::optional<CosmologyConfig>& cosmology) { cosmology_ = &cosmology; }
  std::optional<CosmologyConfig> cosmology() const {
    return cosmology_ != nullptr ? *cosmology_ : std::nullopt;
  }

  /// Runs `read` with `name` added to the path, and records an InputError from it against `value`.
  void within(std::string_view name, const Document& value, const std::function<void()>& read);
  void add_error(const Document& value, std::string_view message);

 private:
  const UnitSystem& units_;
  std::filesystem::path folder_;
  ParseYaml parse_model_;
  const std::optional<CosmologyConfig>* cosmology_ = nullptr;
  std::string path_;
  std::vector<std::string> errors_;
};

/// How a type is read, written and described: read(value, rules, reader, target), write(source) and
/// schema(rules). See codecs.hpp.
template <class T>
struct Codec;

class Key {
 public:
  Key& in(Dimension dimension) {
    rules_.dimension = dimension;
    return *this;
  }
  Key& at_least(double minimum) {
    rules_.minimum = minimum;
    return *this;
  }
  Key& positive() {
    rules_.minimum_excluded = true;
    return at_least(0);
  }
  Key& at_most(double maximum) {
    rules_.maximum = maximum;
    return *this;
  }
  Key& obeys(const Rules& rules) {
    rules_ = rules;
    return *this;
  }
  Key& required() {
    required_ = true;
    return *this;
  }
  /// Says in the reference what leaving out an optional key means.
  Key& otherwise(std::string meaning) {
    otherwise_ = std::move(meaning);
    return *this;
  }

  /// The action runs for an explicit null, where that differs from leaving the key out.
  Key& if_null(std::function<void()> action) {
    if_null_ = std::move(action);
    return *this;
  }

 private:
  friend class Section;

  std::string name_, help_, otherwise_;
  Rules rules_;
  bool required_ = false;
  std::function<void(const Document&, const Rules&, DeckReader&)> read_;
  std::function<void()> if_null_;
  std::function<Document()> write_;
  std::function<Document(const Rules&)> schema_;
};

/// The keys of one map. They are read in the order of declaration.
class Section {
 public:
  template <class T>
  Key& key(std::string name, T& target, std::string help) {
    Key& key = keys_.emplace_back();
    key.name_ = std::move(name);
    key.help_ = std::move(help);
    key.read_ = [&target](const Document& value, const Rules& rules, DeckReader& reader) {
      Codec<T>::read(value, rules, reader, target);
    };
    key.write_ = [&target] { return Codec<T>::write(target); };
    key.schema_ = &Codec<T>::schema;
    return key;
  }

  /// Declares a key whose own keys depend on more than its type.
  Key& custom_key(std::string name, std::string help, std::function<void(const Document&, DeckReader&)> read,
                  std::function<Document()> write, std::function<Document()> schema);

  /// The schema then allows keys beyond those declared.
  void allow_other_keys() { has_other_keys_ = true; }
  void exactly_one_of(std::vector<std::string> names) { alternatives_ = std::move(names); }

  void read(const Document& map, DeckReader& reader) const;
  Document write() const;
  /// The bound values are shown as the defaults.
  Document schema() const;

 private:
  /// Returns the keys that a misspelt one probably meant.
  std::vector<std::string> check_names(const Document& map, DeckReader& reader) const;

  std::deque<Key> keys_;
  std::vector<std::string> alternatives_;
  bool has_other_keys_ = false;
};

/// Throws an InputError that says what was expected and what was found.
[[noreturn]] void expected(std::string_view what, const Document& found);

}  // namespace mote
