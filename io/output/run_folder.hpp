#pragma once

#include <filesystem>
#include <optional>
#include <span>
#include <string>
#include <vector>

namespace mote {

/// A run's folder, locked for as long as this object lives.
class RunFolder {
 public:
  static constexpr const char* log = "log.csv";
  static constexpr const char* summary = "summary.json";
  static constexpr const char* resolved_deck = "deck.resolved.yaml";
  static constexpr const char* trajectory = "trajectory.h5md";

  static bool is_reserved(const std::string& name);

  /// Makes the folder if need be. Throws InputError if it cannot be used, or another run holds it.
  explicit RunFolder(std::filesystem::path path);
  RunFolder(const RunFolder&) = delete;
  RunFolder& operator=(const RunFolder&) = delete;
  ~RunFolder();

  const std::filesystem::path& path() const { return path_; }
  std::filesystem::path operator/(const std::string& name) const { return path_ / name; }

  /// The files that an earlier run left here, and any that a run with this final file would replace.
  std::vector<std::filesystem::path> results(const std::optional<std::string>& final_name) const;

 private:
  std::optional<std::string> earlier_final_name() const;

  std::filesystem::path path_;
  int lock_ = -1;
};

}  // namespace mote
