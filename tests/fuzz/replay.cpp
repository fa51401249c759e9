// Feeds every file of a folder to a fuzz target.
#include <filesystem>
#include <fstream>
#include <iostream>

#include "tests/fuzz/target.hpp"

int main(int argc, char** argv) {
  int files = 0;
  try {
    for (const auto& entry : std::filesystem::directory_iterator(argc > 1 ? argv[1] : "")) {
      std::cout << entry.path() << std::endl;
      std::ifstream file(entry.path(), std::ios::binary);
      const std::vector<std::uint8_t> bytes(std::istreambuf_iterator<char>(file), {});
      LLVMFuzzerTestOneInput(bytes.data(), bytes.size());
      ++files;
    }
  } catch (const std::exception& error) {
    std::cerr << error.what() << '\n';
    return 1;
  }
  return files > 0 ? 0 : 1;
}
