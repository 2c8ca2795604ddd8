#pragma once

#include <fmt/format.h>

#include <filesystem>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

namespace rasterproc {

/// Where a file is: on a disk, inside something that GDAL opens, on a server, or in a stream. The
/// text is UTF-8 on every system, as GDAL takes it and as messages show it.
///
/// This is the engine's one bridge between text and std::filesystem::path, whose own conversions
/// depend on the code page on Windows. The members that a path has too mean the same here, and
/// what they return has forward slashes.
class Location {
 public:
  enum class Kind {
    path,
    gdal_name,  ///< Such as /vsizip/a.zip/b.tif, NETCDF:"a.nc":z or a VRT's XML.
    url,        ///< Any name that reaches a server, such as https://... or /vsizip//vsis3/...
    stream,     ///< Standard input, which can be read only once.
  };

  Location() = default;
  Location(std::string text) : text_(std::move(text)) {}
  Location(std::string_view text) : text_(text) {}
  Location(const char* text) : text_(text) {}
  Location(const std::filesystem::path& path);
  Location(const std::filesystem::directory_entry& entry) : Location(entry.path()) {}

  [[nodiscard]] const std::string& text() const { return text_; }
  [[nodiscard]] const char* c_str() const { return text_.c_str(); }
  [[nodiscard]] bool empty() const { return text_.empty(); }
  /// The same text, for working on the name.
  [[nodiscard]] std::filesystem::path path() const;
  /// For reaching the file, which on Windows takes another form if the name is long.
  operator std::filesystem::path() const;

  [[nodiscard]] Kind kind() const;
  [[nodiscard]] bool is_local() const { return kind() == Kind::path; }
  [[nodiscard]] bool is_remote() const { return kind() == Kind::url; }
  [[nodiscard]] bool is_stream() const { return kind() == Kind::stream; }
  /// Whether it is a path that depends on the working folder.
  [[nodiscard]] bool is_relative() const { return is_local() && !path().has_root_path(); }
  /// Whether it begins with the prefix of one of GDAL's virtual file systems.
  [[nodiscard]] bool is_virtual_file() const { return text_.starts_with("/vsi"); }
  /// Whether it is a URL without the prefix of a virtual file system.
  [[nodiscard]] bool is_bare_url() const;
  /// Whether it is an object in a bucket, such as /vsis3/bucket/key.
  [[nodiscard]] bool is_in_object_storage() const;
  /// Where the prefix of one of GDAL's network file systems, such as /vsis3/, begins in the text.
  [[nodiscard]] std::optional<std::size_t> network_prefix() const;
  /// The name that GDAL's file functions take: a bare URL gets /vsicurl/ before it.
  [[nodiscard]] Location as_virtual_file() const;

  [[nodiscard]] Location parent_path() const { return path().parent_path(); }
  [[nodiscard]] std::string filename() const { return Location(path().filename()).text_; }
  [[nodiscard]] std::string extension() const { return Location(path().extension()).text_; }
  /// The name without the final .gz, if it is one that GDAL reads through /vsigzip/.
  [[nodiscard]] Location unzipped() const;
  /// The file's name without its extension, and without a URL's query or that .gz.
  [[nodiscard]] std::string stem() const;
  [[nodiscard]] Location with_suffix(std::string_view suffix) const;
  [[nodiscard]] Location with_extension(std::string_view extension) const;
  [[nodiscard]] Location lexically_normal() const;
  [[nodiscard]] Location lexically_proximate(const Location& folder) const;
  /// The root, each folder and the file's name.
  [[nodiscard]] std::vector<Location> pieces() const;
  [[nodiscard]] Location absolute() const;
  /// The absolute path, with links followed as far as it exists. Empty if that cannot be told.
  [[nodiscard]] Location resolved() const;
  /// Text that is the same for all names of a place, whether or not a file is there yet.
  [[nodiscard]] std::string key() const;

  friend Location operator/(const Location& folder, const Location& name);
  auto operator<=>(const Location&) const =
      default;  // NOLINT(modernize-use-nullptr): a false alarm

 private:
  std::string text_;
};

}  // namespace rasterproc

template <>
struct fmt::formatter<rasterproc::Location> : formatter<string_view> {
  auto format(const rasterproc::Location& location, format_context& context) const {
    return formatter<string_view>::format(location.text(), context);
  }
};
