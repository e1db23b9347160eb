/* Data scopes: arrays stay on the GPU between nests, and the host's code says what it touches.
 * Generated files outlive releases: nothing here may change its meaning. */
#ifndef PARCC_SCOPE_H
#define PARCC_SCOPE_H

#include "runtime.h"

#ifdef __cplusplus
extern "C" {
#endif

/* What is known of the code that a thread is running. */
enum {
  PARCC_CLOSED, /* nothing, so the GPU holds no data between its nests */
  PARCC_OPENED, /* it says what it touches */
  PARCC_COVERED /* it does not say, but all that it touches is on the host */
};

typedef struct parcc_scope_state {
  int parcc_mode;
  int parcc_holds;     /* the GPU holds some of this thread's data */
  double parcc_missed; /* the seconds that the GPU would have saved since the scope began */
} parcc_scope_state;
extern __thread parcc_scope_state parcc_scope;

/* What the host is about to do to some bytes. */
enum { PARCC_READ, PARCC_WRITE, PARCC_FREE };

/* These are called only while the GPU holds data. They stop the program if it has lost any. */
/* (use): for all memory. */
void parcc_host_uses_all(int);
/* (use, base, low, high) */
void parcc_host_uses_range(int, const void *, long, long);
/* (use, base, low, high, first, width, pitch): of that range, only rows of `width` bytes that lie
 * `pitch` apart. One starts at `first`. */
void parcc_host_uses_rows(int, const void *, long, long, long, long, long);
/* (use, object, bytes): its neighbours are likely to follow. */
void parcc_host_uses_element(int, const volatile void *, unsigned long);
/* (use, object, bytes, layout): with the buffers that it owns. The layout lists the object's
 * vectors, each as `offset(bytes of an element, layout of an element)`, and its strings as
 * `offset$`. */
void parcc_host_uses_owner(int, const volatile void *, unsigned long, const char *);

/* (work): whether the GPU is likely enough to be chosen that the host should find the range of a
 * nest's subscripts for it. */
int parcc_pays_to_measure(double);
/* (nest, key, its words, spans, their words): fills in the spans, if they were remembered with this
 * key and their indices have not changed. */
int parcc_recall_spans(const parcc_nest *, const long *, long, long *, long);
/* (the same, indices, how many): each array of indices is a base, a low and a high. */
void parcc_remember_spans(const parcc_nest *, const long *, long, const long *, long, const long *,
                          long);

/* (block, operator new, operator new[]): before `delete`. */
void parcc_host_deletes(const volatile void *, void (*)(void), void (*)(void));

/* (object): whether it lies where variables do, and not on the heap. */
int parcc_is_variable(const volatile void *);

/* As the C library's functions. */
void parcc_free(void *);
void *parcc_memmove(void *, const void *, unsigned long);
void *parcc_memset(void *, int, unsigned long);
void parcc_qsort(void *, unsigned long, unsigned long, int (*)(const void *, const void *));

#ifdef __cplusplus
}
#endif

/* Before code that may read anything, and writes nothing that the GPU holds. */
PARCC_INLINE void parcc_fetch_all(void) {
  parcc_scope.parcc_mode = PARCC_COVERED;
  if (parcc_scope.parcc_holds)
    parcc_host_uses_all(PARCC_READ);
}

/* Before code that may do anything. */
PARCC_INLINE void parcc_settle(void) {
  parcc_scope.parcc_mode = PARCC_CLOSED;
  parcc_scope.parcc_missed = 0;
  if (parcc_scope.parcc_holds)
    parcc_host_uses_all(PARCC_WRITE);
}

/* A nest's entry has told the runtime all that the nest touches, and the host is to run it. */
PARCC_INLINE void parcc_cover(void) {
  if (parcc_scope.parcc_mode == PARCC_OPENED)
    parcc_scope.parcc_mode = PARCC_COVERED;
}

/* Before an original loop. Its entry may have given up early, or not have been called. */
PARCC_INLINE void parcc_on_host(void) {
  if (parcc_scope.parcc_mode == PARCC_OPENED && parcc_scope.parcc_holds)
    parcc_settle();
  parcc_cover();
}

/* Whether threads should run a loop that has nests for the GPU in it. Its chunks have no guards. */
PARCC_INLINE int parcc_keeps_loop(long trips_) {
  const long few_ = 32;
  if (parcc_scope.parcc_holds && trips_ < few_)
    return 0;
  if (parcc_scope.parcc_holds)
    parcc_settle();
  parcc_scope.parcc_mode = PARCC_CLOSED;
  return 1;
}

PARCC_INLINE void *parcc_host_element(int use_, const volatile void *object_,
                                      unsigned long bytes_) {
  void *plain_;
  if (parcc_scope.parcc_holds)
    parcc_host_uses_element(use_, object_, bytes_);
  __builtin_memcpy(&plain_, &object_, sizeof plain_);
  return plain_;
}

/* A call of a function whose code says what it touches. If its caller's does not, it is the
 * outermost of a scope, and leaves nothing on the GPU. */
typedef struct parcc_frame {
  int parcc_outer_mode, parcc_own_mode;
} parcc_frame;

PARCC_INLINE parcc_frame parcc_enter(int premises_hold_) {
  parcc_frame frame_;
  frame_.parcc_outer_mode = parcc_scope.parcc_mode;
  frame_.parcc_own_mode = parcc_scope.parcc_mode == PARCC_COVERED ? PARCC_COVERED
                          : premises_hold_ && !parcc_verifying    ? PARCC_OPENED
                                                                  : PARCC_CLOSED;
  if (frame_.parcc_own_mode == PARCC_CLOSED)
    parcc_settle();
  return frame_;
}

PARCC_INLINE void parcc_leave(const parcc_frame *frame_) {
  if (frame_->parcc_outer_mode == PARCC_CLOSED)
    parcc_settle();
  parcc_scope.parcc_mode = frame_->parcc_outer_mode;
}

/* Before a nest, or a call that may lead to one. */
PARCC_INLINE void parcc_open(const parcc_frame *frame_) {
  parcc_scope.parcc_mode = frame_->parcc_own_mode;
}
#define PARCC_OPEN parcc_open(&parcc_own_frame)

/* After a variable that the function may return, which the compiler may then have built in its
 * caller's memory. A small variable has no guards, but on the heap it could stay on the GPU. */
PARCC_INLINE void parcc_may_return(parcc_frame *frame_, const volatile void *object_) {
  if (frame_->parcc_own_mode != PARCC_OPENED || parcc_is_variable(object_))
    return;
  frame_->parcc_own_mode = PARCC_CLOSED;
  parcc_settle();
}

/* Before a call into another file, which defines the mark if the function has a frame. */
PARCC_INLINE void parcc_calls(const char *mark_) {
  if (!mark_)
    parcc_settle();
}

#define PARCC_DECLARE_MARK(mark_) PARCC_EXTERN __attribute__((__weak__)) const char mark_;
#define PARCC_DEFINE_MARK(mark_) PARCC_DECLARE_MARK(mark_) const char mark_ = 0;

/* For an inline function, of which the linker might take a copy that has no guards. */
#define PARCC_OWN_COPY __attribute__((__always_inline__))

/* An assignment whose source may move data, and so must come before the target's guard. */
#define PARCC_ASSIGNS(target_, sign_, source_)                                                     \
  __extension__({                                                                                  \
    PARCC_VALUE_TYPE(source_) parcc_source = (source_);                                            \
    PARCC_WRITES(target_) sign_ parcc_source;                                                      \
  })

#define PARCC_JOIN(left_, right_) left_##right_

#ifdef __cplusplus
extern "C++" {
PARCC_BEGIN_GENERATED
namespace {

struct parcc_frame_guard : parcc_frame {
  explicit parcc_frame_guard(int premises_hold_) : parcc_frame(parcc_enter(premises_hold_)) {}
  ~parcc_frame_guard() { parcc_leave(this); }
};

/* Stands after a variable, and so ends just before it, however its block is left. */
struct parcc_lifetime {
  parcc_lifetime(int use_, const volatile void *object_, unsigned long bytes_, const char *layout_)
      : parcc_use(use_), parcc_object(object_), parcc_bytes(bytes_), parcc_layout(layout_) {}
  ~parcc_lifetime() {
    if (!parcc_layout)
      parcc_settle();
    else if (parcc_object && parcc_scope.parcc_holds)
      parcc_host_uses_owner(parcc_use, parcc_object, parcc_bytes, parcc_layout);
  }
  int parcc_use;
  const volatile void *parcc_object;
  unsigned long parcc_bytes;
  const char *parcc_layout;
};

#if __cplusplus >= 201103L
template <class Type_> inline Type_ &&parcc_element(int use_, Type_ &&object_) {
  parcc_host_element(use_, (const volatile void *)__builtin_addressof(object_), sizeof object_);
  return static_cast<Type_ &&>(object_);
}

template <class Type_> inline Type_ &&parcc_owner(int use_, const char *layout_, Type_ &&object_) {
  if (parcc_scope.parcc_holds)
    parcc_host_uses_owner(use_, __builtin_addressof(object_), sizeof object_, layout_);
  return static_cast<Type_ &&>(object_);
}

/* Gives the value, which has been computed by the time of the guard. */
template <class Value_, class Type_>
inline Value_ parcc_before_use(Value_ value_, int use_, const char *layout_, Type_ &object_) {
  parcc_owner(use_, layout_, object_);
  return value_;
}

template <class Type_> inline Type_ *parcc_before_delete(Type_ *block_) {
  typedef void *(*allocator_)(__SIZE_TYPE__);
  const allocator_ one_ = ::operator new, many_ = ::operator new[];
  if (parcc_scope.parcc_holds && block_)
    parcc_host_deletes(block_, (void (*)(void))one_, (void (*)(void))many_);
  return block_;
}

/* Is made after the temporary, and so ends just before it. */
template <class Type_> struct parcc_temporary {
  Type_ &&parcc_object;
  const char *parcc_layout;
  ~parcc_temporary() { parcc_owner(PARCC_FREE, parcc_layout, parcc_object); }
  Type_ &&parcc_get() { return static_cast<Type_ &&>(parcc_object); }
};
template <class Type_>
inline parcc_temporary<Type_> parcc_watch_temporary(const char *layout_, Type_ &&object_) {
  return {static_cast<Type_ &&>(object_), layout_};
}

#define PARCC_VALUE_TYPE(value_) auto
#define PARCC_READS(...) parcc_element(PARCC_READ, __VA_ARGS__)
#define PARCC_WRITES(...) parcc_element(PARCC_WRITE, __VA_ARGS__)
#endif

} /* namespace */
PARCC_END_GENERATED
}

#define PARCC_SCOPE(premises_)                                                                     \
  PARCC_BEGIN_GENERATED parcc_frame_guard parcc_own_frame(premises_());                            \
  PARCC_END_GENERATED
#define PARCC_AT_END(use_, name_, layout_)                                                         \
  parcc_lifetime PARCC_JOIN(parcc_life_of_, name_)(use_, __builtin_addressof(name_),               \
                                                   sizeof(name_), layout_);
#define PARCC_FETCH_AT_END(range_, layout_)                                                        \
  PARCC_BEGIN_GENERATED parcc_lifetime parcc_range(PARCC_READ, __builtin_addressof(range_),        \
                                                   sizeof(range_), layout_);                       \
  PARCC_END_GENERATED
/* Before `return name`, which hands the variable's buffers to the caller. */
#define PARCC_RETURNS(name_) PARCC_JOIN(parcc_life_of_, name_).parcc_object = 0
#define PARCC_SETTLE_AT_END(name_) parcc_lifetime PARCC_JOIN(parcc_life_of_, name_)(0, 0, 0, 0);
#define PARCC_MAY_RETURN(name_) parcc_may_return(&parcc_own_frame, __builtin_addressof(name_));
/* Around a static variable whose initializer runs once, and shows other threads all that came
 * before. */
#define PARCC_BEFORE_STATIC(number_)                                                               \
  static __thread bool PARCC_JOIN(parcc_has_passed_, number_);                                     \
  if (!PARCC_JOIN(parcc_has_passed_, number_))                                                     \
    parcc_settle();
#define PARCC_AFTER_STATIC(number_) PARCC_JOIN(parcc_has_passed_, number_) = true;
/* Where a declaration must follow. */
#define PARCC_FIRST(number_, call_) call_;

#else

typedef struct parcc_lifetime {
  const volatile void *parcc_object;
  unsigned long parcc_bytes;
} parcc_lifetime;

PARCC_INLINE void parcc_end_life(const parcc_lifetime *life_) {
  if (parcc_scope.parcc_holds)
    parcc_host_uses_owner(PARCC_FREE, life_->parcc_object, life_->parcc_bytes, "");
}

#define PARCC_TOUCHES(use_, object_)                                                               \
  (*(__typeof__(&object_))parcc_host_element(use_, (const volatile void *)&object_, sizeof object_))
#define PARCC_VALUE_TYPE(value_) __typeof__((value_) + 0)
#define PARCC_READS(object_) PARCC_TOUCHES(PARCC_READ, (object_))
#define PARCC_WRITES(object_) PARCC_TOUCHES(PARCC_WRITE, (object_))
#define PARCC_SCOPE(premises_)                                                                     \
  parcc_frame parcc_own_frame __attribute__((__cleanup__(parcc_leave), __unused__)) =              \
      parcc_enter(premises_());
#define PARCC_AT_END(use_, name_, layout_)                                                         \
  __extension__ parcc_lifetime PARCC_JOIN(parcc_life_of_, name_)                                   \
      __attribute__((__cleanup__(parcc_end_life), __unused__)) = {&name_, sizeof name_};
#define PARCC_MAY_RETURN(name_) PARCC_FIRST(name_, parcc_may_return(&parcc_own_frame, &name_))
#define PARCC_FIRST(number_, call_)                                                                \
  int PARCC_JOIN(parcc_first_, number_) __attribute__((__unused__)) = (call_, 0);

#endif

#endif
