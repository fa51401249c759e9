#include "io/output/run_folder.hpp"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <unistd.h>

#include <array>
#include <cstring>
#include <set>

#include "io/deck/yaml.hpp"
#include "io/output_file.hpp"
#include "io/text_input.hpp"
#include "kernels/core/errors.hpp"
#include "sim/names.hpp"

namespace mote {
namespace {

namespace fs = std::filesystem;

constexpr std::array fixed_names = {RunFolder::log, RunFolder::summary, RunFolder::resolved_deck,
                                    RunFolder::trajectory};

}  // namespace

bool RunFolder::is_reserved(const std::string& name) {
  return std::any_of(fixed_names.begin(), fixed_names.end(),
                     [&](const char* own) { return same_name(own, name); });
}

RunFolder::RunFolder(fs::path path) : path_(std::move(path)) {
  std::error_code status;
  fs::create_directories(path_, status);
  if (status)
    throw InputError(fmt::format("cannot make the folder {}: {}", path_.string(), status.message()));
  // The system drops the lock when the process ends, however it ends, so none is ever stale.
  lock_ = open((path_ / ".lock").c_str(), O_RDWR | O_CREAT | O_CLOEXEC, 0666);
  if (lock_ < 0)
    throw InputError(fmt::format("cannot write in {}: {}", path_.string(), std::strerror(errno)));
  // Any other failure means a file system with no locks, on which the run should still go ahead.
  if (flock(lock_, LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK) {
    close(lock_);
    throw InputError(fmt::format("another run is using the folder {}", path_.string()));
  }
}

RunFolder::~RunFolder() { close(lock_); }

std::optional<std::string> RunFolder::earlier_final_name() const {
  try {
    std::ifstream text = open_input(path_ / resolved_deck);
    const Document deck = parse_yaml(text, resolved_deck);
    const Document* output = deck.find("output");
    const Document* name = output != nullptr ? output->find("final") : nullptr;
    if (name != nullptr && name->scalar.find('/') == std::string::npos) return name->scalar;
  } catch (const InputError&) {
    // With no readable record of it, the file is not known to be ours, and stays.
  }
  return std::nullopt;
}

std::vector<fs::path> RunFolder::results(const std::optional<std::string>& final_name) const {
  std::set<std::string> names(fixed_names.begin(), fixed_names.end());
  for (const auto& name : {final_name, earlier_final_name()}) {
    if (name) names.insert(*name);
  }
  std::vector<fs::path> found;
  for (const std::string& name : names) {
    for (const fs::path& file : {path_ / name, partial_path(path_ / name)}) {
      const fs::file_status status = fs::symlink_status(file);
      if (fs::exists(status) && !fs::is_directory(status)) found.push_back(file);
    }
  }
  return found;
}

}  // namespace mote
