// The forms that <parcc/ordered.h> gives the functions that print. In a chunk they add to its log.
#include "Environment.h"
#include "Forall.h"
#include "GuardedThread.h"
#include <array>
#include <cstdarg>
#include <cstdlib>
#include <cstring>

// NOLINTBEGIN(readability-identifier-naming): the C library's names
extern "C" int __vfprintf_chk(std::FILE *, int, const char *, std::va_list);
extern "C" int __vsnprintf_chk(char *, std::size_t, int, std::size_t, const char *,
                               std::va_list) noexcept;
// <parcc/ordered.h> may divert the usual names of these to this file.
extern "C" int _IO_puts(const char *);
extern "C" int _IO_fputs(const char *, std::FILE *);
extern "C" int _IO_putc(int, std::FILE *);
extern "C" std::size_t _IO_fwrite(const void *, std::size_t, std::size_t, std::FILE *);
// NOLINTEND(readability-identifier-naming)

using namespace parcc::runtime;

PARCC_LINK_WITH(parcc_forall);

namespace {

/// The level of _FORTIFY_SOURCE's checks, for a function that has none.
constexpr int unchecked = -1;

void deliverBytes(void *file, const char *bytes, std::size_t size) {
  _IO_fwrite(bytes, 1, size, static_cast<std::FILE *>(file));
}

void deliverFlush(void *file, const char *, std::size_t) {
  std::fflush(static_cast<std::FILE *>(file));
}

void put(GuardedThread &guarded, std::FILE *file, const char *bytes, std::size_t size) {
  guarded.write({deliverBytes, file, file, true, file == stderr}, bytes, size);
}

int putCharacter(GuardedThread &guarded, int character, std::FILE *file) {
  const char byte = static_cast<char>(character);
  put(guarded, file, &byte, 1);
  return static_cast<unsigned char>(byte);
}

int format(char *text, std::size_t size, int checks, const char *pattern, std::va_list arguments) {
  std::va_list copy;
  va_copy(copy, arguments);
  const int length = checks == unchecked ? std::vsnprintf(text, size, pattern, copy)
                                         : __vsnprintf_chk(text, size, checks, size, pattern, copy);
  va_end(copy);
  return length;
}

[[gnu::noinline]] int printInChunk(GuardedThread &guarded, std::FILE *file, int checks,
                                   const char *pattern, std::va_list arguments) {
  std::array<char, 512> line;
  const int length = format(line.data(), line.size(), checks, pattern, arguments);
  if (length < std::ssize(line)) {
    if (length > 0)
      put(guarded, file, line.data(), length);
    return length;
  }
  auto *text = static_cast<char *>(std::malloc(length + 1L));
  if (!text)
    return -1;
  format(text, length + 1L, checks, pattern, arguments);
  put(guarded, file, text, length);
  std::free(text);
  return length;
}

int print(std::FILE *file, int checks, const char *pattern, std::va_list arguments) {
  if (GuardedThread *guarded = GuardedThread::inChunk())
    return printInChunk(*guarded, file, checks, pattern, arguments);
  return checks == unchecked ? std::vfprintf(file, pattern, arguments)
                             : __vfprintf_chk(file, checks, pattern, arguments);
}

} // namespace

#define PARCC_RETURN_PRINT(file, checks, pattern)                                                  \
  std::va_list arguments;                                                                          \
  va_start(arguments, pattern);                                                                    \
  const int length = print(file, checks, pattern, arguments);                                      \
  va_end(arguments);                                                                               \
  return length

extern "C" {

int parcc_printf(const char *pattern, ...) { PARCC_RETURN_PRINT(stdout, unchecked, pattern); }

int parcc_fprintf(std::FILE *file, const char *pattern, ...) {
  PARCC_RETURN_PRINT(file, unchecked, pattern);
}

int parcc___printf_chk(int checks, const char *pattern, ...) {
  PARCC_RETURN_PRINT(stdout, checks, pattern);
}

int parcc___fprintf_chk(std::FILE *file, int checks, const char *pattern, ...) {
  PARCC_RETURN_PRINT(file, checks, pattern);
}

int parcc_vprintf(const char *pattern, std::va_list arguments) {
  return print(stdout, unchecked, pattern, arguments);
}

int parcc_vfprintf(std::FILE *file, const char *pattern, std::va_list arguments) {
  return print(file, unchecked, pattern, arguments);
}

int parcc___vprintf_chk(int checks, const char *pattern, std::va_list arguments) {
  return print(stdout, checks, pattern, arguments);
}

int parcc___vfprintf_chk(std::FILE *file, int checks, const char *pattern, std::va_list arguments) {
  return print(file, checks, pattern, arguments);
}

int parcc_puts(const char *text) {
  GuardedThread *guarded = GuardedThread::inChunk();
  if (!guarded)
    return _IO_puts(text);
  const std::size_t length = std::strlen(text);
  put(*guarded, stdout, text, length);
  putCharacter(*guarded, '\n', stdout);
  return length < INT_MAX ? static_cast<int>(length) + 1 : INT_MAX;
}

int parcc_fputs(const char *text, std::FILE *file) {
  GuardedThread *guarded = GuardedThread::inChunk();
  if (!guarded)
    return _IO_fputs(text, file);
  put(*guarded, file, text, std::strlen(text));
  return 1;
}

int parcc_fputc(int character, std::FILE *file) {
  GuardedThread *guarded = GuardedThread::inChunk();
  return guarded ? putCharacter(*guarded, character, file) : _IO_putc(character, file);
}

int parcc_putc(int character, std::FILE *file) { return parcc_fputc(character, file); }
int parcc_putchar(int character) { return parcc_fputc(character, stdout); }

std::size_t parcc_fwrite(const void *items, std::size_t size, std::size_t count, std::FILE *file) {
  GuardedThread *guarded = GuardedThread::inChunk();
  if (!guarded)
    return _IO_fwrite(items, size, count, file);
  if (size * count == 0)
    return 0;
  put(*guarded, file, static_cast<const char *>(items), size * count);
  return count;
}

int parcc_fflush(std::FILE *file) {
  GuardedThread *guarded = GuardedThread::inChunk();
  if (!guarded)
    return std::fflush(file);
  guarded->write({deliverFlush, file, file ? file : stdout, true, true}, nullptr, 0);
  return 0;
}

void parcc_perror(const char *text) {
  if (!GuardedThread::inChunk())
    return std::perror(text);
  const bool hasText = text && *text != '\0';
  parcc_fprintf(stderr, "%s%s%m\n", hasText ? text : "", hasText ? ": " : "");
}

void parcc_write_ordered(const Output &output, const char *bytes, std::size_t size) {
  if (GuardedThread *guarded = GuardedThread::inChunk())
    guarded->write(output, bytes, size);
  else
    output.deliver(output.stream, bytes, size);
}
}
