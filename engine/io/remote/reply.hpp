#pragma once

#include <optional>
#include <string>

#include "io/gdal/gdal.hpp"

namespace rasterproc {

/// Learns what a server answers to the requests that GDAL makes on this thread while it lives.
/// GDAL gives a failed request's status only in a message, and for a read only in a debugging one.
class Reply {
 public:
  Reply();
  Reply(const Reply&) = delete;
  Reply& operator=(const Reply&) = delete;
  ~Reply();

  /// Says that a read ended early. GDAL caches an answer that was cut short, so the read may have
  /// made no request.
  void note_short_read();

  /// Says that a request has failed. Unless its status is known, it counts as unanswered.
  void note_failure() { status_ = status_.value_or(0); }

  /// Forgets GDAL's messages so far, before a call that may fetch a page of a bucket's listing.
  void forget_messages();
  /// After a call that has ended a bucket's listing: whether that was because a page failed. GDAL
  /// then logs the answer's body and no status, so the status is inferred from that.
  [[nodiscard]] bool has_lost_page();

  /// Whether the latest request got no answer, or an error for one.
  [[nodiscard]] bool is_error() const { return status_ && (*status_ == 0 || *status_ >= 400); }
  /// After a failure: whether the server says, or has said before, that there is no such file.
  /// Servers refuse a name that they lack in many ways, so for a sidecar any lasting refusal
  /// counts.
  [[nodiscard]] bool means_absent(bool is_sidecar) const;
  /// Whether the server says that it has no such thing, and not merely that it will not show it.
  [[nodiscard]] bool is_not_found() const { return status_ == 404; }
  /// Whether the server will not say whether it has the thing.
  [[nodiscard]] bool is_forbidden() const { return status_ == 403; }
  /// After a failure: whether the same request may succeed later.
  [[nodiscard]] bool is_transient() const;
  /// Whether the server sent a whole file for a range.
  [[nodiscard]] bool lacks_ranges() const;
  /// What went wrong, for a message.
  [[nodiscard]] std::string description() const;

 private:
  static void CPL_STDCALL receive(CPLErr severity, CPLErrorNum number, const char* message);

  bool user_debugs_ = CPLGetConfigOption("CPL_DEBUG", nullptr) != nullptr;
  GdalSetting debugging_{"CPL_DEBUG", "ON"};
  GdalMessages last_error_kept_;
  std::optional<int> status_;  ///< 0 if there was no answer.
  std::string error_text_;
  std::optional<std::string> bucket_message_;  ///< The latest that GDAL has logged for a bucket.
  std::string page_fault_;                     ///< Empty unless a page of a listing was lost.
};

}  // namespace rasterproc
