#pragma once

#include <array>
#include <bit>
#include <cstdint>

namespace firn::audit {

inline constexpr std::uint64_t exact_in_double = std::uint64_t{1} << 53;

/// What has filled the low digits of a column's ids with zeros.
enum class Rounding {
  none,
  spreadsheet,  ///< Keeps 15 significant digits.
  javascript,   ///< Keeps what a double can tell apart, 17 digits at most. So does jq before 1.7.
};

/// Whether `id` is a value that the rounding gives and that may have lost digits to it.
bool could_be_rounded(std::uint64_t id, Rounding rounding);

/// One id in 10,000 ends in 0000 by chance, so no single value shows that it was rounded. A column
/// does, when it has far more such values than chance allows.
class RoundingDetector {
 public:
  void add(std::uint64_t id) {
    if (id < least_long) return;
    const int extra =
        (id >= least_long * 10) + (id >= least_long * 100) + (id >= least_long * 1000);
    ++long_ids_[extra];
    if (all_fit_doubles_) all_fit_doubles_ = id >> std::countr_zero(id) < exact_in_double;
    if (all_doubles_ || id % 10 == 0) examine(id);
  }

  Rounding verdict() const;
  /// So it is after a double that was printed in full, but also for true ids with a sequence of 0.
  bool all_fit_doubles() const { return all_fit_doubles_; }

 private:
  /// The first number of 16 digits.
  static constexpr std::uint64_t least_long = 1'000'000'000'000'000;

  void examine(std::uint64_t id);

  /// How many ids have 16, 17, 18 and more digits.
  std::array<std::uint64_t, 4> long_ids_{};
  std::uint64_t spreadsheet_signs_ = 0;
  std::uint64_t javascript_signs_ = 0;
  bool all_doubles_ = true;
  bool all_fit_doubles_ = true;
};

}  // namespace firn::audit
