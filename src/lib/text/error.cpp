#include <firn/error.hpp>

namespace firn {

std::string_view to_string(ErrorCode code) noexcept {
  switch (code) {
    case ErrorCode::clock_moved_backwards:
      return "clock_moved_backwards";
    case ErrorCode::clock_skewed:
      return "clock_skewed";
    case ErrorCode::sequence_exhausted:
      return "sequence_exhausted";
    case ErrorCode::time_exhausted:
      return "time_exhausted";
    case ErrorCode::no_free_worker:
      return "no_free_worker";
    case ErrorCode::worker_taken:
      return "worker_taken";
    case ErrorCode::layout_mismatch:
      return "layout_mismatch";
    case ErrorCode::store_unavailable:
      return "store_unavailable";
    case ErrorCode::store_regressed:
      return "store_regressed";
    case ErrorCode::unknown_sequence:
      return "unknown_sequence";
    case ErrorCode::invalid_argument:
      return "invalid_argument";
    case ErrorCode::closed:
      return "closed";
    case ErrorCode::internal:
      break;
  }
  return "internal";
}

Error::Error(ErrorCode code, std::string message)
    : code_(code), message_(std::make_shared<const std::string>(std::move(message))) {}

Error::Error(ErrorCode code, std::string message, std::chrono::nanoseconds retry_after)
    : Error(code, std::move(message)) {
  retry_after_ = retry_after;
}

Error Error::with_retry_after(std::chrono::nanoseconds wait) const noexcept {
  Error copy = *this;
  copy.retry_after_ = wait;
  return copy;
}

Error Error::with_context(std::string_view context) const {
  Error copy(code_, std::string(context) + ": " + message());
  copy.retry_after_ = retry_after_;
  return copy;
}

}  // namespace firn
