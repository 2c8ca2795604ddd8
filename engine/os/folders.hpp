// What is in a folder. The engine does not use std::filesystem for this, since MinGW's lists the
// working folder instead of one whose path is long.
#pragma once

#include <optional>
#include <string>
#include <system_error>
#include <vector>

#include "core/location.hpp"

namespace rasterproc::os {

/// The paths of a folder's files and folders, in no order. Empty if it cannot be listed.
std::vector<Location> entries(const Location& folder);
std::vector<Location> entries(const Location& folder, std::error_code& error);

/// The same at any depth, without following links.
std::vector<Location> entries_below(const Location& folder);

/// Why a folder cannot have an entry of that name, if the system's own error would not say.
std::optional<std::string> why_not_a_name(const std::string& name);

/// Whether it is a folder, and not a link to one.
bool is_real_folder(const Location& path);

/// Removes a file, or a folder and all in it. It is no error if there is none.
std::error_code remove_all(const Location& path);

}  // namespace rasterproc::os
