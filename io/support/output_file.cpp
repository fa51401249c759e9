#include "io/support/output_file.hpp"

#include <fcntl.h>
#include <fmt/format.h>
#include <unistd.h>

#include <cstring>

#include "kernels/core/errors.hpp"

namespace mote {

namespace fs = std::filesystem;

constexpr const char* partial_extension = ".mote-partial";

OutputFile::OutputFile(fs::path path, Mode mode)
    : path_(std::move(path)),
      file_(std::fopen(path_.c_str(), mode == Mode::append    ? "ab"
                                      : mode == Mode::replace ? "wb"
                                                              : "r+b")) {
  check(file_ != nullptr);
}

void OutputFile::check(bool succeeded) const {
  if (!succeeded) throw RunError(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
}

void OutputFile::write(std::string_view text) {
  check(std::fwrite(text.data(), 1, text.size(), file_.get()) == text.size());
}

void OutputFile::flush() { check(std::fflush(file_.get()) == 0); }

void OutputFile::close() { check(std::fclose(file_.release()) == 0); }

void sync_to_disk(const fs::path& path) {
  const int descriptor = open(path.c_str(), O_RDONLY | O_CLOEXEC);
  const int reason = descriptor < 0 || fsync(descriptor) != 0 ? errno : 0;
  if (descriptor >= 0) close(descriptor);
  // Some file systems have nothing to sync, and say so with EINVAL.
  if (reason != 0 && reason != EINVAL) {
    throw RunError(fmt::format("cannot write {}: {}", path.string(), std::strerror(reason)));
  }
}

void rename_file(const fs::path& from, const fs::path& to) {
  std::error_code status;
  fs::rename(from, to, status);
  if (status) throw RunError(fmt::format("cannot write {}: {}", to.string(), status.message()));
}

bool would_lose_data(const fs::path& path) {
  std::error_code ignored;
  return fs::is_regular_file(path, ignored) && !fs::is_empty(path, ignored);
}

bool is_same_file(const fs::path& one, const fs::path& other) {
  std::error_code ignored;
  return fs::equivalent(one, other, ignored);
}

fs::path partial_path(const fs::path& path) { return fs::path(path) += partial_extension; }

void remove_partial_files(const fs::path& folder) {
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(folder, ignored)) {
    if (entry.path().extension() == partial_extension) fs::remove(entry.path(), ignored);
  }
}

void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write) {
  std::error_code status;
  // Renaming over /dev/stdout or a pipe would replace it.
  if (fs::is_other(path, status) || fs::is_symlink(path, status)) return write(path);
  const fs::path partial = partial_path(path);
  try {
    write(partial);
    sync_to_disk(partial);
    rename_file(partial, path);
  } catch (...) {
    fs::remove(partial, status);
    throw;
  }
}

void write_text_file(const fs::path& path, const std::function<void(OutputFile&)>& write) {
  replace_file(path, [&](const fs::path& partial) {
    OutputFile file(partial);
    write(file);
    file.close();
  });
}

void write_text_file(const fs::path& path, std::string_view text) {
  write_text_file(path, [&](OutputFile& file) { file.write(text); });
}

}  // namespace mote
