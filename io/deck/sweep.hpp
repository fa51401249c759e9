#pragma once

#include <functional>

#include "io/deck/deck.hpp"

namespace mote {

constexpr int64_t max_jobs = 100'000;

/// A deck as written, which stands for one job, or with a `sweep` for a grid of them.
class Sweep {
 public:
  /// Throws InputError, as does every other member.
  Sweep(std::istream& text, const std::filesystem::path& path, std::span<const std::string> overrides = {});
  static Sweep load(const std::filesystem::path& path, std::span<const std::string> overrides = {});

  bool has_variables() const { return !variables_.empty(); }
  int64_t jobs() const { return jobs_; }

  /// A job's value of each variable, by name. The last variable changes fastest.
  Document parameters(int64_t job) const;
  /// Returns the deck without its sweep and output. Jobs that share this text belong in one table.
  std::string physics() const;
  /// Returns the `sweep` as written. Sweeps that share this text have the same jobs.
  const std::string& variables() const { return written_variables_; }
  /// A plain deck has no job number, and a sweep needs one.
  Deck deck(std::optional<int64_t> job) const;

 private:
  struct Variable {
    std::string name;
    int64_t count = 0;
    std::function<Document(int64_t)> value;  ///< Made on demand, since one job needs only one.
    bool sets_key = false;                   ///< The name is a key's path, and never used as $name.
  };

  void read_variables(const Document& sweep);

  Document source_;
  std::filesystem::path folder_;
  std::vector<Variable> variables_;
  std::string written_variables_;
  int64_t jobs_ = 1;
};

}  // namespace mote
