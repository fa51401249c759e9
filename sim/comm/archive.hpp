// A checkpoint's contents, in memory. Whatever holds state has one persist(Archive&) that names each
// piece once; the same function saves and restores, so the two cannot drift apart.
#pragma once

#include <map>
#include <string>
#include <utility>
#include <variant>
#include <vector>

#include "kernels/core/errors.hpp"
#include "kernels/math/box.hpp"
#include "sim/comm/id_range.hpp"

namespace mote {

class Archive {
 public:
  /// Entries are plain arrays, so that a file never depends on the layout of a struct.
  using Entry = std::variant<std::vector<double>, std::vector<int64_t>, std::vector<int32_t>, std::string>;
  using Entries = std::map<std::string, Entry>;

  /// An archive that starts empty is for saving.
  Archive() = default;
  /// An archive with entries is for restoring. One that is missing or has the wrong size is an InputError.
  explicit Archive(Entries entries) : entries_(std::move(entries)), restoring_(true) {}

  /// Long arrays that stay in their file until some part of them is wanted. Their entries are empty.
  struct Unread {
    std::string path;
    std::map<std::string, size_t> sizes;
    std::function<Entry(const std::string& name, size_t first, size_t count)> read;
  };
  Archive(Entries entries, Unread unread)
      : entries_(std::move(entries)), unread_(std::move(unread)), restoring_(true) {}

  /// An entry of which each rank has saved its own part of every plane.
  struct Divided {
    IdRange id_range;
    size_t planes;
  };

  bool restoring() const { return restoring_; }
  const Entries& entries() const { return entries_; }
  /// Turns an archive that has just been saved into one for restoring.
  Archive reopened() && {
    restoring_ = true;
    return std::move(*this);
  }
  const std::map<std::string, Divided>& divided() const { return divided_; }
  /// Every rank calls this. The leader alone does the work, in which it may ask for divided entries by name.
  void with_divided_entries(const std::function<void()>& work) const;
  /// The file that any unread arrays are in.
  const std::string& path() const { return unread_.path; }
  bool has(const std::string& name) const { return entries_.contains(name); }
  /// Whether an optional entry is to be saved, or is there to be restored.
  bool is_kept(const std::string& name, bool has_value) const { return restoring_ ? has(name) : has_value; }

  template <class T>
  void keep(const std::string& name, T& value) {
    if (!restoring_) return put(name, value);
    value = get<T>(name);
  }

  void keep(const std::string& name, Box& box);
  /// These three store lines of text as one entry.
  void keep(const std::string& name, std::vector<std::string>& lines);
  void put_lines(const std::string& name, const std::vector<std::string>& lines);
  std::vector<std::string> lines(const std::string& name) const;

  template <class T>
  void put(const std::string& name, T value) {
    if constexpr (std::is_arithmetic_v<T>) {
      entries_[name] = std::vector<Stored<T>>{value};
    } else {
      entries_[name] = std::move(value);
    }
  }

  template <class T>
  decltype(auto) get(const std::string& name) const {
    if constexpr (std::is_arithmetic_v<T>) {
      return static_cast<T>(array<Stored<T>>(name, 1).front());
    } else {
      if (const auto size = unread_.sizes.extract(name))
        entries_[name] = unread_.read(name, 0, size.mapped());
      const auto found = entries_.find(name);
      if (found == entries_.end() || !std::holds_alternative<T>(found->second)) fail(name);
      return std::as_const(std::get<T>(found->second));
    }
  }

  template <class Word>
  const std::vector<Word>& array(const std::string& name, size_t size) const {
    const auto& values = get<std::vector<Word>>(name);
    if (values.size() != size) fail(name);
    return values;
  }

  template <class Word>
  size_t size_of(const std::string& name) const {
    const auto unread = unread_.sizes.find(name);
    return unread != unread_.sizes.end() ? unread->second : get<std::vector<Word>>(name).size();
  }

  /// Returns `count` words from each plane of an array, whose planes must have `in_plane` words.
  template <class Word>
  std::vector<Word> part_of(const std::string& name, size_t in_plane, size_t first, size_t count,
                            size_t planes = 1) const {
    if (size_of<Word>(name) != planes * in_plane) fail(name);
    std::vector<Word> part;
    for (; planes > 0 && count > 0; --planes, first += in_plane) {
      const bool is_unread = unread_.sizes.contains(name);
      const Entry read = is_unread ? unread_.read(name, first, count) : Entry();
      const auto* words = std::get_if<std::vector<Word>>(is_unread ? &read : &entries_.at(name));
      if (words == nullptr) fail(name);
      std::copy_n(words->data() + (is_unread ? 0 : first), count, std::back_inserter(part));
    }
    return part;
  }

  /// An array that the ranks hold in turn, plane by plane, and that is stored as one rank would store it.
  /// Every rank must call these, and to restore it must have the right size.
  template <class Word>
  void collective_put(const std::string& name, std::vector<Word> own, Communicator* ranks,
                      size_t planes = 1) {
    if (ranks != nullptr) divided_[name] = {IdRange::of(ranks, own.size() / planes), planes};
    put(name, std::move(own));
  }
  template <class Word>
  void collective_keep(const std::string& name, std::vector<Word>& own, Communicator* ranks,
                       size_t planes = 1) {
    if (!restoring_) return collective_put(name, own, ranks, planes);
    const size_t count = own.size() / planes;
    const IdRange id_range = IdRange::of(ranks, count);
    own = part_of<Word>(name, count + id_range.others, id_range.first, count, planes);
  }

  [[noreturn]] static void fail(const std::string& name) {
    throw InputError("the checkpoint's entry '" + name + "' is missing or does not fit");
  }

 private:
  template <class T>
  using Stored = std::conditional_t<std::is_floating_point_v<T>, double, int64_t>;

  mutable Entries entries_;
  mutable Unread unread_;
  std::map<std::string, Divided> divided_;
  bool restoring_ = false;
};

}  // namespace mote
