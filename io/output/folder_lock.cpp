#include "io/output/folder_lock.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <sys/file.h>
#include <unistd.h>

#include <cstring>

#include "kernels/core/errors.hpp"

namespace mote {

FolderLock::FolderLock(const std::filesystem::path& folder, IfHeld if_held) {
  std::error_code status;
  std::filesystem::create_directories(folder, status);
  if (status) {
    throw InputError(fmt::format("cannot make the folder {}: {}", folder.string(), status.message()));
  }
  if (access(folder.c_str(), W_OK) == 0) {
    descriptor_ = open((folder / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  }
  if (descriptor_ < 0) {
    throw InputError(fmt::format("cannot write in {}: {}", folder.string(), std::strerror(errno)));
  }
  // Any other failure means a file system with no locks, on which the run should still go ahead.
  if (flock(descriptor_, if_held == IfHeld::wait ? LOCK_EX : LOCK_EX | LOCK_NB) != 0 &&
      errno == EWOULDBLOCK) {
    close(descriptor_);
    throw InputError(fmt::format("another run is using the folder {}", folder.string()));
  }
}

FolderLock::~FolderLock() { close(descriptor_); }

}  // namespace mote
