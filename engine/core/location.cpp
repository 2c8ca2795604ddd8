#include "core/location.hpp"

#include "core/text.hpp"
#include "core/urls.hpp"

namespace rasterproc {

Location::Location(const std::filesystem::path& path) {
  const std::u8string utf8 = path.u8string();
  text_.assign(utf8.begin(), utf8.end());
}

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
  return path().replace_extension(Location(extension));
}

Location Location::resolved() const {
  std::error_code unknown;
  return weakly_canonical(absolute(path(), unknown), unknown);
}

// GDAL's names have slashes on every system.
Location operator/(const Location& folder, const Location& name) {
  if (folder.is_local() || name.path().has_root_directory()) return folder.path() / name.path();
  // A URL that is put together again from a path's pieces has lost a slash after its scheme.
  if (folder.text_.ends_with(':') && Location(folder.filename() + "//").is_bare_url())
    return folder.text_ + "//" + name.text_;
  return folder.text_ + (folder.text_.ends_with('/') ? "" : "/") + name.text_;
}

}  // namespace rasterproc
