#pragma once

#include <fmt/format.h>
#include "sim/config/potential_files.hpp"
#include "sim/text/text_input.hpp"

namespace mote {

constexpr int64_t max_table_points = 1'000'000;

/// A potential file's words, without comments.
class PotentialText {
 public:
  PotentialText(std::istream& input, const std::string& name, UnitSystem deck)
      : lines(input, name), units{name, deck} {}

  /// Blank lines count. With `is_prose`, the line may be a comment that has no mark.
  bool next_raw(bool is_prose = false) {
    words.clear();
    taken_ = 0;
    if (!lines.next()) return false;
    const size_t mark = lines.line().find('#');
    if (is_prose || mark != std::string_view::npos) note_comment(lines.line().substr(is_prose ? 0 : mark));
    split_words(lines.line().substr(0, mark), words);
    taken_ = words.size();
    return true;
  }

  bool next() {
    while (next_raw()) {
      if (!words.empty()) return true;
    }
    return false;
  }

  void need_line(size_t count, std::string_view what) {
    if (!next()) lines.fail(fmt::format("the file ends before {}", what));
    if (words.size() < count) lines.fail(fmt::format("expected {}", what));
  }

  std::vector<double> numbers(int64_t count, std::string_view what) {
    std::vector<double> values;
    while (std::ssize(values) < count) {
      if (taken_ == words.size()) {
        need_line(1, fmt::format("the end of {}", what));
        taken_ = 0;
      }
      check_width(words[taken_]);
      values.push_back(lines.real(words[taken_++], what));
    }
    return values;
  }

  int64_t points(std::string_view word, int64_t fewest) const {
    const int64_t count = lines.integer(word, "the number of points");
    if (count < fewest || count > max_table_points)
      lines.fail(fmt::format("a table must have from {} to {} points", fewest, max_table_points));
    return count;
  }

  [[noreturn]] void fail_as_cut(std::string_view number) const {
    lines.fail(
        fmt::format("the file seems to be cut inside its last number, {}. If that is whole, end its line",
                    shown(number)));
  }

  /// Counts the words of the present line that numbers() has not read.
  size_t words_left() const { return words.size() - taken_; }
  bool starts_with_number() const { return !words.empty() && parse_real(words.front()); }
  bool has_number_from(size_t first) const {
    return words.size() > first && parse_real(words[first]).has_value();
  }

  LineReader lines;
  std::vector<std::string_view> words;
  PotentialUnits units;
  bool names_gao_weber = false;

 private:
  /// A file that is cut inside its last number still has enough of them. That shows if all the others are
  /// equally wide.
  void check_width(std::string_view number) {
    const size_t width = number.size() - (number.starts_with('-') ? 1 : 0);
    if (!lines.is_ended() && taken_ + 1 == words.size() && width < width_ && numbers_read_ > 30 &&
        !has_varied_)
      fail_as_cut(number);
    has_varied_ |= numbers_read_++ > 0 && width != width_;
    width_ = width;
  }
  void note_comment(std::string_view comment);
  void note_tag(const std::string& rest, bool is_in_capitals);

  size_t taken_ = 0, width_ = 0, numbers_read_ = 0;
  bool has_varied_ = false;
};

}  // namespace mote
