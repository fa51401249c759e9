#pragma once

#include <filesystem>

namespace mote {

/// Makes a folder if need be, and keeps other processes out of it. The system drops the lock when the
/// process ends, however it ends, so none is ever stale.
class FolderLock {
 public:
  enum class IfHeld { fail, wait };

  /// Throws InputError if the folder cannot be written to.
  FolderLock(const std::filesystem::path& folder, IfHeld if_held);
  FolderLock(const FolderLock&) = delete;
  FolderLock& operator=(const FolderLock&) = delete;
  ~FolderLock();

  /// Returns whether a process holds the folder now, and changes nothing in it.
  static bool is_held(const std::filesystem::path& folder);

 private:
  int descriptor_ = -1;
};

}  // namespace mote
