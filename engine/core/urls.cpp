#include "core/urls.hpp"

#include <algorithm>
#include <charconv>

#include "core/text.hpp"

namespace rasterproc {
namespace {

constexpr std::string_view curl_prefix = "/vsicurl/";
constexpr std::string_view url_option = "url=";

/// Where the first of `marks` is, from `start` on, or else the text's end.
std::size_t up_to_any(std::string_view text, std::string_view marks, std::size_t start) {
  return std::min(text.find_first_of(marks, start), text.size());
}

/// Where a URL that goes on at `start` ends. Punctuation at its end belongs to the sentence.
std::size_t end_of_url(std::string_view text, std::size_t start) {
  std::size_t end = up_to_any(text, " \t\r\n\"<", start);
  while (end > start && std::string_view(".,:;)'`").find(text[end - 1]) != std::string_view::npos)
    --end;
  return end;
}

std::string percent_decoded(std::string_view text) {
  std::string plain;
  for (std::size_t i = 0; i < text.size(); ++i) {
    unsigned char byte = 0;
    const char* digits = text.data() + i + 1;
    const bool is_escape = text[i] == '%' && i + 2 < text.size() &&
                           std::from_chars(digits, digits + 2, byte, 16).ptr == digits + 2;
    plain += is_escape ? static_cast<char>(byte) : text[i];
    if (is_escape) i += 2;
  }
  return plain;
}

/// Whether the text begins with "NAME=", as a query or a list of GDAL's options does.
bool begins_with_setting(std::string_view text) {
  const std::string_view::const_iterator end = std::ranges::find_if_not(
      text, [](char c) { return is_name_character(c) || c == '-' || c == '.'; });
  return end != text.begin() && end != text.end() && *end == '=';
}

/// Whether a name has GDAL's form with options. These follow a question mark or a slash.
bool has_curl_options(std::string_view name) {
  return name.starts_with("/vsicurl?") ||
         (name.starts_with(curl_prefix) && begins_with_setting(name.substr(curl_prefix.size())));
}

/// A name with GDAL's options, taken apart.
struct CurlOptions {
  explicit CurlOptions(std::string_view name) {
    for (const std::string& option : split(name.substr(curl_prefix.size()), '&')) {
      const std::string plain = percent_decoded(option);
      if (lower_case(plain).starts_with(url_option)) {
        url = plain.substr(url_option.size());
      } else {
        others += option + "&";
      }
    }
  }

  std::string url;
  std::string others;
};

/// A URL up to the end of its host and port.
std::string_view origin_of_url(std::string_view url) {
  const std::size_t slash = up_to_any(url, "/", 0);
  const bool has_scheme = url.substr(0, slash).ends_with(':');
  return url.substr(0, up_to_any(url, "/?#", has_scheme ? url.find_first_not_of('/', slash) : 0));
}

void drop_curl_options(std::string& text) {
  for (std::size_t at = text.find("/vsicurl"); at != std::string::npos;
       at = text.find("/vsicurl", at + 1)) {
    if (!has_curl_options(std::string_view(text).substr(at))) continue;
    const std::size_t size = end_of_url(text, at + curl_prefix.size()) - at;
    const std::string url = CurlOptions(text.substr(at, size)).url;
    text.replace(at, size, std::string(curl_prefix) + url.substr(0, url.find('?')));
  }
}

/// `host` is where the text after a URL's "://" begins.
void drop_user_and_query(std::string& text, std::size_t host) {
  const std::size_t user = text.rfind('@', up_to_any(text, "/? \t\r\n\"", host));
  if (user != std::string::npos && user >= host) text.erase(host, user + 1 - host);
  const std::size_t query = up_to_any(text, "?\n\"", host);
  if (query == text.size() || text[query] != '?') return;
  // A path may have spaces in it, but a sentence may also end in a question mark.
  if (query < up_to_any(text, " ", host) ||
      begins_with_setting(std::string_view(text).substr(query + 1)))
    text.erase(query, end_of_url(text, query + 1) - query);
}

}  // namespace

std::string without_secrets(std::string_view text) {
  std::string clean(text);
  drop_curl_options(clean);
  for (std::size_t at = clean.find("://"); at != std::string::npos;
       at = clean.find("://", at + 1)) {
    const std::size_t letters = std::min<std::size_t>(at, 5);
    const std::string scheme = lower_case(clean.substr(at - letters, letters));
    if (scheme.ends_with("http") || scheme == "https" || scheme.ends_with("ftp"))
      drop_user_and_query(clean, at + 3);
  }
  return clean;
}

std::string server_of(std::string_view name) {
  if (has_curl_options(name)) {
    const CurlOptions options(name);  // one of them may name a proxy
    return std::string(curl_prefix) + options.others + std::string(origin_of_url(options.url));
  }
  const std::size_t prefix = std::min(up_to_any(name, "/", 1) + 1, name.size());
  return std::string(name.substr(0, prefix + origin_of_url(name.substr(prefix)).size()));
}

}  // namespace rasterproc
