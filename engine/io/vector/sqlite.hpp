// As much of SQLite as it takes to fill a table quickly.
#pragma once

#include <sqlite3.h>

#include <functional>
#include <memory>
#include <span>

#include "core/location.hpp"
#include "rasterproc/feature_table.hpp"

namespace rasterproc::sqlite {

/// A name as SQL quotes it, or with `mark` a text.
std::string quoted(const std::string& name, char mark = '"');

/// Gives a statement its values, one after another. Text and bytes must last until it has run.
class Binder {
 public:
  explicit Binder(sqlite3_stmt* statement) : statement_(statement) {}

  void add(const FieldValue& value);
  /// No bytes are a null.
  void add_bytes(std::string_view bytes);

 private:
  sqlite3_stmt* statement_;
  int count_ = 0;
};

/// An existing file, for one thread at a time. Failures are errors of the output `name`.
class Database {
 public:
  Database(const Location& file, std::string name);

  /// Runs any statements, and returns the fields of their rows, as one list of texts.
  std::vector<std::string> run(const std::string& sql);

  /// Runs one statement with those values, and gives `take` the number and the bytes of each row.
  void run(const std::string& sql, const std::function<void(Binder&)>& bind,
           const std::function<void(std::int64_t, std::string_view)>& take = {});

  /// Adds `count` rows, many to a statement. `table` has its columns in brackets.
  void insert(const std::string& table, std::size_t columns, std::size_t count,
              const std::function<void(std::size_t row, Binder&)>& bind);

  void close() { handle_.reset(); }

 private:
  using Statement = std::unique_ptr<sqlite3_stmt, decltype(&sqlite3_finalize)>;

  void check(bool is_done) const;
  [[nodiscard]] Statement prepare(const std::string& sql) const;

  std::string name_;
  std::unique_ptr<sqlite3, decltype(&sqlite3_close)> handle_{nullptr, sqlite3_close};
};

}  // namespace rasterproc::sqlite
