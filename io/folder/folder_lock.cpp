#include "io/folder/folder_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <chrono>
#include <cstring>
#include <thread>

#include "kernels/core/errors.hpp"

namespace mote {
namespace {

constexpr const char* lock_name = ".lock";

/// Any other failure means a file system with no locks, on which a run should still go ahead.
bool is_refused(int descriptor, int operation) {
  return flock(descriptor, operation) != 0 && errno == EWOULDBLOCK;
}

}  // namespace

FolderLock::FolderLock(const std::filesystem::path& folder, IfHeld if_held) {
  std::error_code status;
  std::filesystem::create_directories(folder, status);
  if (status) {
    throw InputError(fmt::format("cannot make the folder {}: {}", folder.string(), status.message()));
  }
  if (access(folder.c_str(), W_OK) == 0) {
    descriptor_ = open((folder / lock_name).c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) {
    throw InputError(fmt::format("cannot write in {}: {}", folder.string(), std::strerror(errno)));
  }
  // is_held() takes the lock for an instant, which must not turn a run away.
  for (int tries = 20; is_refused(descriptor_, if_held == IfHeld::wait ? LOCK_EX : LOCK_EX | LOCK_NB);
       --tries) {
    if (tries == 0) {
      close(descriptor_);
      throw InputError(fmt::format("another run is using the folder {}", folder.string()));
    }
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
}

bool FolderLock::is_held(const std::filesystem::path& folder) {
  const int descriptor = open((folder / lock_name).c_str(), O_RDONLY | O_CLOEXEC);
  if (descriptor < 0) return false;
  const bool held = is_refused(descriptor, LOCK_SH | LOCK_NB);
  close(descriptor);
  return held;
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace mote
