#include "io/remote/reply.hpp"

#include <cpl_vsi_error.h>
#include <fmt/format.h>

#include <algorithm>

#include "core/text.hpp"
#include "core/urls.hpp"

namespace rasterproc {
namespace {

std::optional<int> number_after(std::string_view mark, const char* message) {
  const std::size_t at = std::string_view(message).rfind(mark);
  if (at == std::string_view::npos) return std::nullopt;
  return static_cast<int>(CPLAtoGIntBig(message + at + mark.size()));
}

/// The text of the element Code, with which a bucket's server names an error. Empty if it has none.
std::string error_code_in(std::string_view body) {
  constexpr std::string_view tag = "<Code>";
  const std::size_t at = body.find(tag);
  if (at == std::string_view::npos) return {};
  body.remove_prefix(at + tag.size());
  return std::string(body.substr(0, body.find('<')));
}

bool is_lasting_refusal(int status) {
  constexpr int timeout = 408;
  constexpr int too_many_requests = 429;
  return status / 100 == 4 && status != timeout && status != too_many_requests;
}

}  // namespace

Reply::Reply() {
  VSIErrorReset();
  CPLPushErrorHandlerEx(receive, this);
}

Reply::~Reply() {
  CPLPopErrorHandler();
  VSIErrorReset();
}

void Reply::receive(CPLErr severity, CPLErrorNum number, const char* message) {
  auto* self = static_cast<Reply*>(CPLGetErrorHandlerUserData());
  if (const auto status = number_after("response_code=", message)) self->status_ = status;
  if (const auto status = number_after("HTTP error code : ", message);
      status && severity >= CE_Failure)
    self->status_ = status;
  if (severity >= CE_Failure) self->error_text_ = message;
  for (const char* key : {"S3: ", "GS: ", "AZURE: ", "ADLS: ", "OSS: ", "SWIFT: "}) {
    if (std::string_view(message).starts_with(key)) self->bucket_message_ = message;
  }
  if (severity == CE_Debug && self->user_debugs_)
    CPLDefaultErrorHandler(severity, number, without_secrets(message).c_str());
}

void Reply::note_short_read() {
  constexpr int partial_content = 206;
  if (!status_ && error_text_.empty()) status_ = partial_content;
}

void Reply::forget_messages() {
  bucket_message_.reset();
  error_text_.clear();
  status_.reset();
}

bool Reply::has_lost_page() {
  const bool lacks_keys =
      !bucket_message_ && error_text_.empty() && VSIGetLastErrorNo() != VSIE_None;
  if (!bucket_message_ && error_text_.empty() && !lacks_keys) return false;
  const std::string code = error_code_in(bucket_message_.value_or(""));
  const auto is_in_code = [&](const std::string& word) {
    return code.find(word) != std::string::npos;
  };
  const bool lasts =
      lacks_keys ||
      std::ranges::any_of(split("Denied NoSuch NotFound Invalid Auth Signature Token", ' '),
                          is_in_code);
  status_ = lasts ? 400 : 503;
  const std::string reason = lacks_keys ? VSIGetLastErrorMsg() : code.empty() ? error_text_ : code;
  page_fault_ =
      reason.empty() ? "its listing fails" : fmt::format("its listing fails ({})", reason);
  if (lasts) page_fault_ += "; check its name, and that the keys may list it";
  return true;
}

bool Reply::means_absent(bool is_sidecar) const {
  constexpr int ftp_has_no_such_file = 550;
  // For an answer from its cache, a recent GDAL repeats the status, and an older one says nothing.
  const std::optional<int> status =
      status_ ? status_ : number_after("HTTP response code: ", VSIGetLastErrorMsg());
  if (!status) return VSIGetLastErrorNo() == VSIE_None && error_text_.empty();
  return *status == 403 || *status == 404 || *status == ftp_has_no_such_file ||
         (is_sidecar && is_lasting_refusal(*status));
}

bool Reply::is_transient() const {
  return status_ && !lacks_ranges() && !is_lasting_refusal(*status_);
}

bool Reply::lacks_ranges() const { return error_text_.starts_with("Range downloading"); }

std::string Reply::description() const {
  if (!page_fault_.empty()) return page_fault_;
  if (lacks_ranges()) return "the server cannot send a part of a file";
  if (status_ >= 400) return fmt::format("the server answers with status {}", *status_);
  if (status_ > 0) return "the server's answer stalled or was cut short";
  std::string reason = error_text_.empty() ? VSIGetLastErrorMsg() : error_text_;
  if (!status_ && !reason.empty()) return reason;
  return reason.empty() ? "the server does not answer"
                        : fmt::format("the server does not answer ({})", reason);
}

}  // namespace rasterproc
