#include "core/location.hpp"

#include <algorithm>

#include "core/text.hpp"
#include "core/urls.hpp"
#include "os/files.hpp"

namespace rasterproc {
namespace {

constexpr char native_slash = static_cast<char>(std::filesystem::path::preferred_separator);

/// The length of "//server" in the name of a file on a share, or else 0. Not every standard library
/// takes that for a root.
std::size_t server_length(std::string text) {
  std::ranges::replace(text, native_slash, '/');
  const bool is_share = native_slash != '/' && text.starts_with("//");
  return is_share ? std::min(text.find('/', 2), text.size()) : 0;
}

}  // namespace

Location::Location(const std::filesystem::path& path) {
  const std::u8string utf8 = path.u8string();
  text_.assign(utf8.begin(), utf8.end());
  // This undoes os::native_path.
  if (text_.starts_with(R"(\\?\UNC\)")) text_.erase(2, 6);
  if (text_.starts_with(R"(\\?\)")) text_.erase(0, 4);
  std::ranges::replace(text_, native_slash, '/');
}

Location::operator std::filesystem::path() const { return os::native_path(*this); }

std::filesystem::path Location::path() const { return std::u8string(text_.begin(), text_.end()); }

Location::Kind Location::kind() const {
  if (text_.starts_with("/vsistdin")) return Kind::stream;
  if (is_bare_url() || network_prefix()) return Kind::url;
  const auto has = [this](const char* piece) { return text_.find(piece) != std::string::npos; };
  return is_virtual_file() || has("://") || has(":\"") || text_.starts_with('<') ? Kind::gdal_name
                                                                                 : Kind::path;
}

bool Location::is_bare_url() const {
  const std::size_t end = text_.find("://");
  const std::string scheme = end != std::string::npos ? lower_case(text_.substr(0, end)) : "";
  return scheme == "http" || scheme == "https" || scheme == "ftp";
}

bool Location::is_in_object_storage() const {
  return network_prefix() == 0U && !text_.starts_with("/vsicurl");
}

std::optional<std::size_t> Location::network_prefix() const {
  std::size_t first = std::string::npos;
  for (const char* prefix : {"/vsicurl/", "/vsicurl?", "/vsis3/", "/vsigs/", "/vsiaz/", "/vsiadls/",
                             "/vsioss/", "/vsiswift/", "/vsiwebhdfs/"})
    first = std::min(first, text_.find(prefix));
  return first != std::string::npos ? std::optional(first) : std::nullopt;
}

Location Location::as_virtual_file() const { return is_bare_url() ? "/vsicurl/" + text_ : text_; }

Location Location::unzipped() const {
  const bool is_zipped = text_.starts_with("/vsigzip/") && lower_case(text_).ends_with(".gz");
  return is_zipped ? text_.substr(0, text_.size() - 3) : text_;
}

std::string Location::stem() const {
  const std::string shown = without_secrets(text_);
  const Location file = is_remote() ? shown.substr(0, shown.find('?')) : shown;
  return Location(file.unzipped().path().stem()).text_;
}

Location Location::with_suffix(std::string_view suffix) const {
  return text_ + std::string(suffix);
}

Location Location::with_extension(std::string_view extension) const {
  return path().replace_extension(Location(extension).path());
}

Location Location::lexically_normal() const {
  const std::size_t server = server_length(text_);
  return text_.substr(0, server) +
         Location(Location(text_.substr(server)).path().lexically_normal()).text_;
}

Location Location::lexically_proximate(const Location& folder) const {
  const auto server_of = [](const std::string& text) {
    return text.substr(0, server_length(text));
  };
  return server_of(text_) == server_of(folder.text_)
             ? Location(path().lexically_proximate(folder.path()))
             : *this;
}

std::vector<Location> Location::pieces() const {
  const std::size_t server = server_length(text_);
  const std::filesystem::path rest = Location(text_.substr(server)).path();
  std::vector<Location> all(rest.begin(), rest.end());
  if (server > 0 && !all.empty()) all[0] = text_.substr(0, server + 1);
  return all;
}

Location Location::absolute() const {
  std::error_code unknown;
  return is_virtual_file() ? *this : Location(std::filesystem::absolute(path(), unknown));
}

Location Location::resolved() const { return os::real_path(*this); }

std::string Location::key() const { return os::folded(resolved().text_); }

// GDAL's names have slashes on every system.
Location operator/(const Location& folder, const Location& name) {
  if (server_length(name.text_) > 0 || name.is_virtual_file()) return name;
  if (folder.is_local() || name.path().has_root_directory()) return folder.path() / name.path();
  // A URL that is put together again from a path's pieces has lost a slash after its scheme.
  if (folder.text_.ends_with(':') && Location(folder.filename() + "//").is_bare_url())
    return folder.text_ + "//" + name.text_;
  return folder.text_ + (folder.text_.ends_with('/') ? "" : "/") + name.text_;
}

}  // namespace rasterproc
