#pragma once

#include <cstdint>
#include <stdexcept>
#include <string>
#include <utility>

namespace mote {

/// The user's input is wrong: exit status 2.
class InputError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One deck key is to blame for this error. The deck reader adds the file and line.
class KeyError : public InputError {
 public:
  KeyError(std::string key, const std::string& message) : InputError(message), key_(std::move(key)) {}
  const std::string& key() const { return key_; }

 private:
  std::string key_;
};

/// Returns work(), turning an InputError that names no key into one that names this key.
template <class Work>
auto with_key(const std::string& key, const Work& work) {
  try {
    return work();
  } catch (const KeyError&) {
    throw;
  } catch (const InputError& error) {
    throw KeyError(key, error.what());
  }
}

/// The input was accepted but the run could not go on: exit status 1.
class RunError : public std::runtime_error {
 public:
  using std::runtime_error::runtime_error;
};

/// One replica's dynamics have diverged, which says nothing of the other replicas.
class BlowUp : public RunError {
 public:
  BlowUp(int64_t step, const std::string& message) : RunError(message), step_(step) {}

  int64_t step() const { return step_; }

 private:
  int64_t step_;
};

}  // namespace mote
