// Small made-up potential files, in which no two tables or entries are alike.
#pragma once

#include <fmt/format.h>

#include <fstream>

#include "tests/support/support.hpp"

namespace mote::test {

struct PotentialFiles {
  static constexpr double reach = 2.2;

  static double embedding(int element, double rho) { return (0.02 * rho - 0.5 - 0.2 * element) * rho; }
  static double bump(double height, double r) { return r < reach ? height * std::pow(1 - r / reach, 4) : 0; }
  static double tabulated(double r) { return 3 * std::exp(-2 * r) - std::exp(-r); }

  PotentialFiles() {
    const auto table = [](std::ostream& out, double step, const auto& function) {
      for (int k = 0; k < 500; ++k) out << fmt::format("{}{}", function(k * step), k % 5 == 4 ? '\n' : ' ');
    };
    const auto bumps = [&](std::ostream& out, double height) {
      table(out, 0.005, [&](double r) { return bump(height, r); });
    };
    std::ofstream fs(path("fs"));
    fs << "\n\n\n2 A B\n500 0.04 500 0.005 2.2\n";
    for (const int element : {0, 1}) {
      std::ofstream funcfl(path(element == 0 ? "a.eam" : "b.eam"));
      funcfl << "\n1 1.0 1.0 sc\n500 0.04 500 0.005 2.2\n";
      fs << "1 1.0 1.0 sc\n";
      for (std::ofstream* out : {&fs, &funcfl})
        table(*out, 0.04, [&](double rho) { return embedding(element, rho); });
      for (const int at : {0, 1}) bumps(fs, 2 + element + 0.5 * at);
      bumps(funcfl, 1 + element);
      bumps(funcfl, 3 + element);
    }
    for (const double height : {4, 5, 7}) bumps(fs, height);

    std::ofstream adp(path("adp"));
    adp << "\n\n\n2 A B\n500 0.04 500 0.005 2.2\n";
    for (const int element : {0, 1}) {
      adp << "1 1.0 1.0 sc\n";
      table(adp, 0.04, [&](double rho) { return embedding(element, rho); });
      bumps(adp, 2 + element);
    }
    for (const double height : {4, 5, 7, 3, -2, 6, -5, 8, 9}) bumps(adp, height);
    write_meam();
    write_ace("distance", "ChebPow");
    write_ace("zbl", "SBessel");
    write_ace("density", "ChebExpCos");

    std::ofstream sw(path("sw"));
    std::ofstream tersoff(path("tersoff"));
    std::ofstream tersoff_zbl(path("tersoff.zbl"));
    std::ofstream vashishta(path("vashishta"));
    for (int k = 0; k < 8; ++k) {
      const std::string names = fmt::format("{} {} {}", "AB"[k / 4], "AB"[k / 2 % 2], "AB"[k % 2]);
      const double own = 1 + 0.03 * k;
      sw << fmt::format("{} {} {} 1.8 21 1.2 {} 7.05 0.6 4 {} 0\n", names, own, 0.9 * own, -0.3 * own, k % 2);
      const std::string entry =
          fmt::format("{} {} 0.5 {} 4.8 2 {} {}\n  0.33 1.3 {} {} 0.2 3.2 60", names, k % 2 == 0 ? 3 : 1, own,
                      -0.2 * own, 0.8 + 3 * k, 9 * own, 1.5 * own);
      tersoff << entry << '\n';
      tersoff_zbl << fmt::format("{} {} 2 {} 8\n", entry, 1 + k / 4, 0.9 * own);
      // Both ends of a pair must agree on it.
      const int pair = k / 4 + k % 2;
      vashishta << fmt::format("{} {} 7 0.3 {} 2 0.4 1.5 0.2 {} {} 0.8 {} 2 {}\n", names, 1 + pair,
                               0.2 - 0.3 * pair, 2 + 0.1 * pair, 9 * own, 1.6 * own, -0.3 * own);
    }

    std::ofstream nep(path("nep"));
    nep << "nep4_zbl 2 H He\nzbl 0.6 1.3\ncutoff 2.2 1.9 2.1 1.7 1 1\nn_max 5 5\nbasis_size 3 2\nl_max 3 2 "
           "1\nANN 4 0\n";
    constexpr int descriptors = 6 + 6 * 5;
    for (int k = 0; k < 2 * 4 * (descriptors + 2) + 1 + 4 * 6 * (4 + 3) + descriptors; ++k)
      nep << 0.6 * std::sin(k * k) << '\n';

    std::ofstream tables(path("table"));
    for (const bool is_squared : {false, true}) {
      tables << (is_squared ? "SQUARED\nN 400 RSQ 0.3 2.2\n\n" : "# made up\n\nEVEN\nN 400\n\n");
      for (int k = 0; k < 400; ++k) {
        const double r =
            is_squared ? std::sqrt(std::lerp(0.09, 4.84, k / 399.0)) : std::lerp(0.3, 2.2, k / 399.0);
        tables << fmt::format("{} {} {} {}\n", k + 1, is_squared ? 0 : r, tabulated(r),
                              6 * std::exp(-2 * r) - std::exp(-r));
      }
    }
  }

  void write_meam() const {
    std::ofstream(path("library")) << "A fcc 12 1 1  4.5 4 2.2 6 2.5 1.6 3 1.0  1 3 2.5 4 1.0 0\n"
                                      "B dia 4 2 2  5.0 4.5 5 5.5 4 2.4 4 0.9  1 3.5 4 -1.5 1.2 3\n";
    for (const int mixing : {0, 1, 2}) {
      std::ofstream(path(fmt::format("{}.meam", mixing))) << fmt::format(
          "rc = 1.9\ndelr = 0.3\nialloy = {}\nlattce(1,2) = {}\nnn2(1,2) = 1\nCmin(1,1,2) = 0.5\nCmin(2,2,2) "
          "= 0.4\n",
          mixing, mixing == 1 ? "l12" : "b2");
    }
  }

  void write_ace(const std::string& core, const char* basis) const {
    std::ofstream out(path(core + ".yace"));
    int drawn = 0;
    const auto numbers = [&](int count) {
      std::string list;
      for (int k = 0; k < count; ++k, ++drawn)
        list += fmt::format("{}{}", k == 0 ? "[" : ", ", 0.5 * std::sin(drawn * drawn));
      return list + "]";
    };
    out << "elements: [H, He]\nE0: [1, 2]\nembeddings:\n";
    for (const int center : {0, 1})
      out << fmt::format(
          "  {}: {{ndensity: 4, FS_parameters: [1, 1, 2, 0.5, 0.1, 2, 0.3, 1], rho_core_cutoff: 90, "
          "drho_core_cutoff: 90, npoti: FinnisSinclairShiftedScaled}}\n",
          center);
    out << "bonds:\n";
    for (int pair = 0; pair < 4; ++pair) {
      out << fmt::format(
                 "  [{}, {}]: {{nradmax: 1, lmax: 2, nradbasemax: 3, radbasename: {}, radparameters: [3], "
                 "prehc: 2, "
                 "lambdahc: 1, rcut: {}, dcut: 0.2, rcut_in: 1.1, dcut_in: 0.5, inner_cutoff_type: {}, ",
                 pair / 2, pair % 2, basis, 2 + 0.1 * pair, core)
          << "radcoefficients: [[" << numbers(3) << ", " << numbers(3) << ", " << numbers(3) << "]]}\n";
    }
    out << "functions:\n";
    for (const int center : {0, 1}) {
      out << "  " << center << ":\n";
      for (const char* function : {"rank: 1, mus: [0], ns: [2], ls: [0], ms_combs: [0]",
                                   "rank: 2, mus: [0, 1], ns: [1, 1], ls: [0, 0], ms_combs: [0, 0]"})
        out << fmt::format("    - {{mu0: {}, ndensity: 4, num_ms_combs: 1, {}, ctildes: {}}}\n", center,
                           function, numbers(4));
      // These weights keep the sum as it is when the neighbours turn, without which the virial is not
      // symmetric.
      out << fmt::format(
          "    - {{mu0: {}, ndensity: 4, num_ms_combs: 2, rank: 3, mus: [0, 0, 1], ns: [1, 1, 1], ls: [0, 1, "
          "1], "
          "ms_combs: [0, 0, 0, 0, 1, -1], ctildes: [0.1, 0.2, -0.3, 0.4, -0.2, -0.4, 0.6, -0.8]}}\n",
          center);
    }
  }

  std::string path(const std::string& name) const { return (scratch.path.parent_path() / name).string(); }

  /// Puts the folder in place of each @.
  std::string with_paths(std::string text) const {
    for (size_t at = text.find('@'); at != std::string::npos; at = text.find('@', at + path("").size()))
      text.replace(at, 1, path(""));
    return text;
  }

  ScratchFile scratch{"unused"};
};

}  // namespace mote::test
