// Writing files so that every failure is reported. All of these throw RunError.
#pragma once

#include <cstdio>
#include <filesystem>
#include <functional>
#include <memory>
#include <string_view>

namespace mote {

class OutputFile {
 public:
  enum class Mode { replace, append, overwrite_start };

  explicit OutputFile(std::filesystem::path path, Mode mode = Mode::replace);

  void write(std::string_view text);
  void flush();
  /// Without this, the destructor closes the file but cannot report a failure.
  void close();

 private:
  struct Closer {
    void operator()(std::FILE* file) const { static_cast<void>(std::fclose(file)); }
  };

  void check(bool succeeded) const;

  std::filesystem::path path_;
  std::unique_ptr<std::FILE, Closer> file_;
};

/// Returns once the file, or a folder's list of names, is on the disk.
void sync_to_disk(const std::filesystem::path& path);
void rename_file(const std::filesystem::path& from, const std::filesystem::path& to);

/// Writing would lose nothing in an empty file, a pipe or a terminal.
bool would_lose_data(const std::filesystem::path& path);
/// Follows links, and is false if either file is missing.
bool is_same_file(const std::filesystem::path& one, const std::filesystem::path& other);

/// replace_file() writes under this name, which has "mote" in it so that it is no one else's.
std::filesystem::path partial_path(const std::filesystem::path& path);
/// Removes the partial files that a kill has left in a folder.
void remove_partial_files(const std::filesystem::path& folder);

/// Has `write` make the file under another name, then renames it, so that it is whole or not there.
void replace_file(const std::filesystem::path& path,
                  const std::function<void(const std::filesystem::path&)>& write);

void write_text_file(const std::filesystem::path& path, const std::function<void(OutputFile&)>& write);
void write_text_file(const std::filesystem::path& path, std::string_view text);

}  // namespace mote
