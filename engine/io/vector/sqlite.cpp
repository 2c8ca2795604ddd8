#include "io/vector/sqlite.hpp"

#include <algorithm>

#include "core/fail.hpp"
#include "core/overloaded.hpp"
#include "core/text.hpp"
#include "os/files.hpp"

namespace rasterproc::sqlite {

std::string quoted(const std::string& name, char mark) {
  return mark + replaced(name, std::string(1, mark), std::string(2, mark)) + mark;
}

void Binder::add(const FieldValue& value) {
  ++count_;
  std::visit(Overloaded{[&](std::monostate) { sqlite3_bind_null(statement_, count_); },
                        [&](std::int64_t whole) { sqlite3_bind_int64(statement_, count_, whole); },
                        [&](double real) { sqlite3_bind_double(statement_, count_, real); },
                        [&](const std::string& text) {
                          sqlite3_bind_text64(statement_, count_, text.data(), text.size(),
                                              SQLITE_STATIC, SQLITE_UTF8);
                        }},
             value);
}

void Binder::add_bytes(std::string_view bytes) {
  if (sqlite3_bind_blob64(statement_, ++count_, bytes.empty() ? nullptr : bytes.data(),
                          bytes.size(), SQLITE_STATIC) != SQLITE_OK)
    fail(ErrorKind::output, "a shape of {} bytes is too large for a GeoPackage", bytes.size());
}

Database::Database(const Location& file, std::string name) : name_(std::move(name)) {
  sqlite3* opened = nullptr;
  const int status =
      sqlite3_open_v2(reinterpret_cast<const char*>(os::native_path(file).u8string().c_str()),
                      &opened, SQLITE_OPEN_READWRITE | SQLITE_OPEN_NOMUTEX, nullptr);
  handle_.reset(opened);
  check(status == SQLITE_OK);
}

void Database::check(bool is_done) const {
  if (!is_done)
    fail(ErrorKind::output, "cannot write {}: {}", name_, sqlite3_errmsg(handle_.get()));
}

std::vector<std::string> Database::run(const std::string& sql) {
  std::vector<std::string> fields;
  const auto keep = [](void* kept, int count, char** texts, char** /*names*/) {
    for (const char* text : std::span(texts, static_cast<std::size_t>(count)))
      static_cast<std::vector<std::string>*>(kept)->emplace_back(text != nullptr ? text : "");
    return 0;
  };
  check(sqlite3_exec(handle_.get(), sql.c_str(), keep, &fields, nullptr) == SQLITE_OK);
  return fields;
}

Database::Statement Database::prepare(const std::string& sql) const {
  sqlite3_stmt* prepared = nullptr;
  check(sqlite3_prepare_v2(handle_.get(), sql.c_str(), -1, &prepared, nullptr) == SQLITE_OK);
  return {prepared, sqlite3_finalize};
}

void Database::run(const std::string& sql, const std::function<void(Binder&)>& bind,
                   const std::function<void(std::int64_t, std::string_view)>& take) {
  const Statement statement = prepare(sql);
  Binder binder(statement.get());
  if (bind) bind(binder);
  int status = SQLITE_OK;
  while ((status = sqlite3_step(statement.get())) == SQLITE_ROW) {
    const auto* bytes = static_cast<const char*>(sqlite3_column_blob(statement.get(), 1));
    take(sqlite3_column_int64(statement.get(), 0),
         {bytes, static_cast<std::size_t>(sqlite3_column_bytes(statement.get(), 1))});
  }
  check(status == SQLITE_DONE);
}

void Database::insert(const std::string& table, std::size_t columns, std::size_t count,
                      const std::function<void(std::size_t, Binder&)>& bind) {
  constexpr std::size_t values_at_once = 256;
  const std::string marks = "(" + join(std::vector<std::string>(columns, "?")) + ")";
  std::size_t row = 0;
  for (const std::size_t rows :
       {std::max<std::size_t>(values_at_once / columns, 1), std::size_t{1}}) {
    if (row + rows > count) continue;
    const std::string sql =
        fmt::format("INSERT OR FAIL INTO {} VALUES {}", table, join(std::vector(rows, marks)));
    const Statement statement = prepare(sql);
    sqlite3_stmt* const prepared = statement.get();
    while (row + rows <= count) {
      Binder binder(prepared);
      for (const std::size_t end = row + rows; row < end; ++row) bind(row, binder);
      check(sqlite3_step(prepared) == SQLITE_DONE);
      sqlite3_reset(prepared);
    }
  }
}

}  // namespace rasterproc::sqlite
