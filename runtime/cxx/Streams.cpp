#include "Streams.h"
#include "threads/Forall.h"
#include <algorithm>
#include <array>
#include <iostream>
#include <mutex>
#include <sstream>
#include <typeinfo>
#ifdef __GLIBCXX__
#include <ext/stdio_filebuf.h>
#include <ext/stdio_sync_filebuf.h>
#endif

namespace parcc::runtime {
namespace {

/// Stands in for the buffer of a stream. It holds no bytes, so all threads can share it.
class Relay : public std::streambuf {
public:
  void take(std::ostream &from) {
    stream = &from;
    buffer = from.rdbuf();
    file = nullptr;
    hasFailed = false;
#ifdef __GLIBCXX__
    if (auto *synced = dynamic_cast<__gnu_cxx::stdio_sync_filebuf<char> *>(buffer))
      file = synced->file();
#endif
    // The first call sets the character, which threads must not do at once.
    from.fill();
    from.rdbuf(this);
  }

  void giveBack() {
    const std::ios::iostate state = stream->rdstate();
    stream->rdbuf(buffer);
    stream->clear(hasFailed ? state | std::ios::badbit : state);
  }

private:
  std::ostream *stream = nullptr;
  std::streambuf *buffer = nullptr;
  std::FILE *file = nullptr; ///< if the buffer only passes its bytes on to stdio
  std::atomic<bool> hasFailed = false;

  /// A stream that has failed writes nothing more.
  template <class Write> void attempt(Write write) {
    try {
      if (!hasFailed && !write())
        hasFailed = true;
    } catch (...) {
      hasFailed = true;
    }
  }

  static void deliverBytes(void *self, const char *bytes, std::size_t size) {
    Relay &relay = *static_cast<Relay *>(self);
    const auto count = static_cast<std::streamsize>(size);
    relay.attempt([&] { return relay.buffer->sputn(bytes, count) == count; });
  }

  static void deliverFlush(void *self, const char *, std::size_t) {
    Relay &relay = *static_cast<Relay *>(self);
    relay.attempt([&] { return relay.buffer->pubsync() == 0; });
  }

  /// A file buffer passes long writes on at once, so joining would change when bytes appear.
  std::streamsize xsputn(const char *bytes, std::streamsize count) override {
    parcc_write_ordered({deliverBytes, this, file, file != nullptr, false}, bytes, count);
    return count;
  }

  int_type overflow(int_type character) override {
    if (character == traits_type::eof())
      return traits_type::not_eof(character);
    const char byte = traits_type::to_char_type(character);
    xsputn(&byte, 1);
    return character;
  }

  int sync() override {
    parcc_write_ordered({deliverFlush, this, file, true, true}, nullptr, 0);
    return 0;
  }
};

/// Never destroyed, as a static destructor may run a loop.
union Relays {
  std::array<Relay, 3> each;
  Relays() : each() {}
  ~Relays() {}
};

std::array<Relay, 3> &relays() {
  static const std::ios_base::Init streamsExist;
  static Relays relays;
  return relays.each;
}

constinit std::mutex mutex;
constinit long users = 0;

/// A buffer of the user's may read what the loop changes, or belong to one thread.
bool isOfLibrary([[maybe_unused]] const std::streambuf &buffer) {
#ifdef __GLIBCXX__
  // A class that is compiled without RTTI has a null pointer in its place.
  const std::type_info *type =
      (*reinterpret_cast<const std::type_info *const *const *>(&buffer))[-1];
  return type && (*type == typeid(__gnu_cxx::stdio_sync_filebuf<char>) ||
                  *type == typeid(__gnu_cxx::stdio_filebuf<char>) ||
                  *type == typeid(std::filebuf) || *type == typeid(std::stringbuf));
#else
  return false;
#endif
}

bool isUsual(const std::ostream *stream) {
  const std::ostream *tied = stream->tie();
  return stream->good() && stream->width() == 0 && stream->exceptions() == std::ios::goodbit &&
         (!tied || tied == &std::cout || tied == &std::cerr || tied == &std::clog) &&
         isOfLibrary(*stream->rdbuf());
}

} // namespace

bool takeStreams() {
  const std::lock_guard lock(mutex);
  std::array<Relay, 3> &each = relays();
  if (users == 0) {
    const std::array streams = {&std::cout, &std::cerr, &std::clog};
    if (!std::ranges::all_of(streams, isUsual))
      return false;
    for (std::size_t index = 0; index < streams.size(); ++index)
      each[index].take(*streams[index]);
  }
  ++users;
  return true;
}

void returnStreams() {
  const std::lock_guard lock(mutex);
  if (--users == 0)
    for (Relay &relay : relays())
      relay.giveBack();
}

} // namespace parcc::runtime
