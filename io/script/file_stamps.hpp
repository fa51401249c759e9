#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <map>

#include "kernels/core/errors.hpp"

namespace mote {

/// Files that will be read again, as a potential's is whenever the terms are made, and so must stay as they
/// were.
class FileStamps {
 public:
  void add(const std::filesystem::path& file) { stamps_.try_emplace(file, stamp_of(file)); }

  /// Throws InputError.
  void check() const {
    for (const auto& [file, stamp] : stamps_) {
      if (stamp_of(file) != stamp)
        throw InputError(fmt::format("{} has changed or gone since this simulation read it; make a new one",
                                     file.string()));
    }
  }

 private:
  using Stamp = std::pair<std::filesystem::file_time_type, std::uintmax_t>;

  static Stamp stamp_of(const std::filesystem::path& file) {
    std::error_code ignored;
    return {std::filesystem::last_write_time(file, ignored), std::filesystem::file_size(file, ignored)};
  }

  std::map<std::filesystem::path, Stamp> stamps_;
};

}  // namespace mote
