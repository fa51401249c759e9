// Which files of a folder Mote wrote, so that it removes or replaces no others.
//
// The record is a text file in the folder, with a line for each change; a file's last line counts. A name
// goes on the disk before its file is made, and a checksum follows, so a kill leaves no file of Mote's out.
// Files are known by their contents, so a folder may be moved or copied, and a file that the user has
// edited or put in place of Mote's is the user's.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <vector>

#include "io/support/checksum.hpp"
#include "io/support/output_file.hpp"

namespace mote {

/// Every path must start with the folder's. A change that fails throws RunError. The class is thread-safe.
class FolderRecord {
 public:
  /// Reads the record of this name, if there is one, and changes nothing.
  FolderRecord(std::filesystem::path folder, const char* name);

  bool was_found() const { return was_found_; }
  /// Mote owns a file if it wrote it and no one has changed it since.
  bool owns(const std::filesystem::path& file) const;
  /// A foreign file is one that exists and that Mote does not own.
  bool is_foreign(const std::filesystem::path& file) const;
  /// Throws InputError if the file is foreign.
  void check_not_foreign(const std::filesystem::path& file) const;
  /// Returns the files that Mote owns.
  std::vector<std::filesystem::path> files() const;

  /// Takes a file as Mote's on other evidence, by all of it or by some bytes that will not change. This
  /// reaches the disk with the next change.
  void adopt(const std::filesystem::path& file, std::optional<Extent> witness = std::nullopt);
  /// Puts the record on the disk as it stands.
  void save();

  /// Has `make` put a whole file at this path, unless a foreign one is there.
  void write(const std::filesystem::path& file, const std::function<void()>& make,
             std::optional<Extent> witness = std::nullopt);
  void write_text(const std::filesystem::path& file, std::string_view text);
  void write_text(const std::filesystem::path& file, const std::function<void(OutputFile&)>& fill);

  /// Starts a file that is made in steps. Until the next note, any file of this name is Mote's.
  void begin(const std::filesystem::path& file);
  /// The file will grow, but these bytes of it will stay. An empty one needs begin() before it grows.
  void note_growing(const std::filesystem::path& file, Extent witness = {0, 4096});
  void note_whole(const std::filesystem::path& file);
  /// Notes every growing file as whole.
  void note_all_closed();

  /// Removes, in order, those of the files that Mote owns.
  void remove(std::span<const std::filesystem::path> files);
  /// Says that all the files are to go, so that after a kill the rest are not taken for results.
  void set_discarded(bool is_discarded);
  bool is_discarded() const { return is_discarded_; }
  /// Removes the record itself if it lists nothing.
  void remove_if_empty();

 private:
  struct Mark {
    enum class Kind { any, part, whole };

    Kind kind = Kind::any;
    Extent extent;
    std::int64_t modified = 0;
    std::string checksum;

    static Mark of(const std::filesystem::path& file, std::optional<Extent> witness);
    bool matches(const std::filesystem::path& file) const;
    std::string line(const std::string& name) const;
  };

  std::string name_of(const std::filesystem::path& file) const;
  std::optional<Mark> mark_of(const std::filesystem::path& file) const;
  void read_line(const std::string& line);
  void set(const std::filesystem::path& file, const Mark& mark);

  std::filesystem::path folder_, path_;
  mutable std::recursive_mutex mutex_;
  std::map<std::string, Mark> marks_;
  std::set<std::filesystem::path> growing_;
  std::optional<size_t> lines_;  ///< The saved record's lines, while it agrees with the marks.
  bool was_found_ = false, is_discarded_ = false;
};

/// Opens a new text file to add to, or with `goes_on` one that has been rolled back.
OutputFile open_growing(const std::filesystem::path& path, FolderRecord& record, bool goes_on);

/// Returns up to `count` of a file's first bytes, or none if it cannot be read.
std::string first_bytes(const std::filesystem::path& file, size_t count);

}  // namespace mote
