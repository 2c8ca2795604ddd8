#include "kernel/header/directive.hpp"

#include <utility>

#include "core/fail.hpp"
#include "core/text.hpp"

namespace rasterproc {
namespace {

std::size_t end_of(const Token& token) { return token.offset + token.text.size(); }

}  // namespace

bool Directive::take(std::string_view word) {
  if (ended() || tokens_[next_] != word) return false;
  ++next_;
  return true;
}

void Directive::expect(std::string_view word) {
  if (!take(word)) unexpected(fmt::format("'{}'", word));
}

void Directive::expect_end() const {
  if (!ended()) unexpected("the end of the line");
}

std::string Directive::name(std::string_view what) {
  if (ended() || !tokens_[next_].is_name()) unexpected(what);
  return std::string(tokens_[next_++].text);
}

std::string Directive::value(std::string_view what) {
  const std::string sign = take("-") ? "-" : "";
  if (sign.empty()) take("+");
  if (ended() || (!tokens_[next_].is_name() && tokens_[next_].kind != Token::Kind::number)) {
    unexpected(what);
  }
  return sign + std::string(tokens_[next_++].text);
}

std::string Directive::help() {
  if (ended()) return {};
  const std::string_view quoted = tokens_[next_].text;
  if (!quoted.starts_with('"')) unexpected("help text in double quotes");
  if (quoted.size() < 2 || !quoted.ends_with('"')) {
    fail(ErrorKind::kernel, "the help text has no closing quote");
  }
  ++next_;
  return replaced(std::string(quoted.substr(1, quoted.size() - 2)), "\\\"", "\"");
}

std::string_view Directive::remaining_text() const {
  if (ended()) return {};
  return text_.substr(tokens_[next_].offset, end_of(tokens_.back()) - tokens_[next_].offset);
}

Tokens Directive::formula(std::string_view until) {
  const std::size_t start = next_;
  while (!ended() && tokens_[next_] != until && tokens_[next_].kind != Token::Kind::string) ++next_;
  return Tokens(tokens_).subspan(start, next_ - start);
}

std::string_view Directive::rest_as_text() {
  const std::size_t start = next_ == 0 ? 0 : end_of(tokens_[next_ - 1]);
  next_ = tokens_.size();
  return trimmed(text_.substr(start));
}

void Directive::unexpected(std::string_view what) const {
  if (ended()) fail(ErrorKind::kernel, "the line ends where {} should be", what);
  fail(ErrorKind::kernel, "expected {}, not '{}'", what, tokens_[next_].text);
}

}  // namespace rasterproc
