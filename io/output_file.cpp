#include "io/output_file.hpp"

#include <fmt/core.h>

#include <cstring>

#include "kernels/core/errors.hpp"

namespace mote {

namespace fs = std::filesystem;

OutputFile::OutputFile(fs::path path) : path_(std::move(path)), file_(std::fopen(path_.c_str(), "wb")) {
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

fs::path partial_path(const fs::path& path) { return fs::path(path) += ".partial"; }

void replace_file(const fs::path& path, const std::function<void(const fs::path&)>& write) {
  std::error_code status;
  // Renaming over /dev/stdout or a pipe would replace it.
  if (fs::is_other(path, status) || fs::is_symlink(path, status)) return write(path);
  const fs::path partial = partial_path(path);
  try {
    write(partial);
    fs::rename(partial, path, status);
    if (status) throw RunError(fmt::format("cannot write {}: {}", path.string(), status.message()));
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
