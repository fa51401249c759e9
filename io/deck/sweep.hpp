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

  /// False for a plain deck.
  bool has_variables() const { return !variables_.empty(); }
  int64_t jobs() const { return jobs_; }

  /// A job's value of each variable, by name. The last variable changes fastest.
  Document parameters(int64_t job) const;
  /// The deck as written, but for its sweep and output. Jobs that share this belong in one table.
  std::string physics() const;
  /// Its `sweep` as written. Sweeps that share this have the same jobs.
  const std::string& variables() const { return written_variables_; }
  /// A plain deck has no job number, and a sweep needs one.
  Deck deck(std::optional<int64_t> job) const;

 private:
  struct Variable {
    std::string name;
    int64_t count = 0;
    std::function<Document(int64_t)>
        value;              ///< A range's are made when asked for, as one job needs only one.
    bool sets_key = false;  ///< It is never mentioned as $name, and its name is a key's path.
  };

  void read_variables(const Document& sweep);

  Document source_;
  std::filesystem::path folder_;
  std::vector<Variable> variables_;
  std::string written_variables_;
  int64_t jobs_ = 1;
};

}  // namespace mote
