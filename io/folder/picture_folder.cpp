#include "io/folder/picture_folder.hpp"

#include <fmt/format.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include "kernels/core/errors.hpp"
#include "sim/text/text_input.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

/// The program runs inside the folder with no shell, so the folder's name is never a pattern or an option.
std::optional<int> run_program(std::vector<std::string> words, const fs::path& folder) {
  std::vector<char*> arguments;
  arguments.reserve(words.size() + 1);
  for (std::string& word : words) arguments.push_back(word.data());
  arguments.push_back(nullptr);
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_addchdir_np(&actions, folder.c_str());
  pid_t child = 0;
  const int failure = posix_spawnp(&child, arguments.front(), &actions, nullptr, arguments.data(), environ);
  posix_spawn_file_actions_destroy(&actions);
  int status = 0;
  if (failure != 0 || waitpid(child, &status, 0) < 0) return std::nullopt;
  return status;
}

std::int64_t picture_number(const fs::path& file) {
  const std::string stem = file.stem().string();
  return parse_integer(stem.substr(stem.find('_') + 1)).value_or(-1);
}

}  // namespace

fs::path PictureFolder::picture(std::int64_t index) const {
  return path_ / fmt::format("frame_{:06}.png", index);
}

std::vector<fs::path> PictureFolder::files_from(std::int64_t first) const {
  std::vector<fs::path> files;
  std::error_code ignored;
  for (const fs::directory_entry& entry : fs::directory_iterator(path_, ignored)) {
    const std::int64_t index = picture_number(entry.path());
    if (entry.path() == movie() || (index >= first && entry.path() == picture(index)))
      files.push_back(entry.path());
  }
  return files;
}

void PictureFolder::check_room(std::int64_t first, std::int64_t end) const {
  for (const fs::path& file : files_from(first)) {
    if (file == movie() ? end > 1 : picture_number(file) < end) record_.check_not_foreign(file);
  }
}

void PictureFolder::remove_from(std::int64_t first) {
  if (!holds_own_files() && !record_.was_found()) return;
  remove_partial_files(path_);
  record_.remove(files_from(first));
  record_.remove_if_empty();
}

void PictureFolder::prepare(std::int64_t first) {
  std::error_code status;
  fs::create_directories(path_, status);
  if (status)
    throw InputError(fmt::format("cannot make the folder {}: {}", path_.string(), status.message()));
  remove_from(first);
}

fs::path PictureFolder::begin_picture(std::int64_t index) {
  note_finished_pictures();
  record_.begin(picture(index));
  return begun_.emplace_back(picture(index));
}

void PictureFolder::note_finished_pictures() {
  for (; !begun_.empty() && fs::exists(begun_.front()); begun_.pop_front())
    record_.note_whole(begun_.front());
}

bool PictureFolder::make_movie(std::int64_t pictures, double fps) {
  const fs::path partial = partial_path(movie());
  // Players want H.264 in yuv420p, whose sides must be even, and assume BT.709 colours.
  const std::string command = fmt::format(
      "ffmpeg -nostdin -y -loglevel error -framerate {} -i frame_%06d.png -frames:v {} "
      "-vf pad=ceil(iw/2)*2:ceil(ih/2)*2,scale=out_color_matrix=bt709 -colorspace bt709 -pix_fmt yuv420p "
      "-crf 18 -movflags +faststart -f mp4 {}",
      fps, pictures, partial.filename().string());
  std::vector<std::string_view> words;
  split_words(command, words);
  const std::optional<int> status = run_program({words.begin(), words.end()}, path_);
  if (!status) return false;
  if (*status != 0) {
    fs::remove(partial);
    throw RunError(fmt::format("ffmpeg could not make {}; the pictures are there", movie().string()));
  }
  record_.write(movie(), [&] { rename_file(partial, movie()); });
  return true;
}

}  // namespace mote
