/* Part of <parcc/runtime.h>: the searches of C++ that run as kept bodies. */
#ifndef PARCC_SEARCH_H
#define PARCC_SEARCH_H

#include "forall.h"

#if defined(__cplusplus) && __cplusplus >= 201103L
extern "C++" {

/* What is left of the range of a range-for, when some iterations are done. */
template <class Iterator_> struct parcc_rest {
  Iterator_ first_, last_;
  Iterator_ begin() const { return first_; }
  Iterator_ end() const { return last_; }
};
template <class Range_>
auto parcc_rest_of(Range_ &range_, long done_) -> parcc_rest<decltype(range_.begin())> {
  return {range_.begin() + done_, range_.end()};
}
template <class Element_, __SIZE_TYPE__ Size_>
parcc_rest<Element_ *> parcc_rest_of(Element_ (&range_)[Size_], long done_) {
  return {range_ + done_, range_ + Size_};
}

/* One call of a standard search. With null members it runs on the caller alone. */
struct parcc_search {
  long (*forall_)(const parcc_loop *, parcc_pace *, void *, long);
  struct parcc_nest *nest_;
  parcc_pace *pace_;
  double estimate_;
  int traits_;

  template <class Iterator_, class Test_>
  Iterator_ find_if(Iterator_ first_, Iterator_ last_, Test_ test_) const {
    return find_<true>(first_, last_, test_);
  }
  template <class Iterator_, class Test_>
  Iterator_ find_if_not(Iterator_ first_, Iterator_ last_, Test_ test_) const {
    return find_<false>(first_, last_, test_);
  }
  template <class Iterator_, class Test_>
  bool any_of(Iterator_ first_, Iterator_ last_, Test_ test_) const {
    return find_<true>(first_, last_, test_) != last_;
  }
  template <class Iterator_, class Test_>
  bool none_of(Iterator_ first_, Iterator_ last_, Test_ test_) const {
    return find_<true>(first_, last_, test_) == last_;
  }
  template <class Iterator_, class Test_>
  bool all_of(Iterator_ first_, Iterator_ last_, Test_ test_) const {
    return find_<false>(first_, last_, test_) == last_;
  }

private:
  template <bool Wanted_, class Iterator_, class Test_> struct inputs_ {
    Iterator_ first_;
    Test_ &test_;

    static int run_(void *data_, long from_, long to_, void *) {
      const inputs_ &own_ = *static_cast<inputs_ *>(data_);
      for (Iterator_ at_ = own_.first_ + from_; from_ < to_; ++from_, (void)++at_)
        if (static_cast<bool>(own_.test_(*at_)) == Wanted_)
          return 1;
      return 0;
    }
  };

  /* Moves past elements that are known to be no hit, if the iterator can jump. */
  template <bool Wanted_, class Iterator_, class Test_>
  auto skip_(Iterator_ &first_, Iterator_ last_, Test_ &test_, int) const
      -> decltype((void)(first_ + (last_ - first_))) {
    if (!forall_ || parcc_is_skipped(pace_, last_ - first_))
      return;
    inputs_<Wanted_, Iterator_, Test_> data_ = {first_, test_};
    const parcc_loop loop_ = {nest_, data_.run_, nullptr, 0, estimate_, traits_, nullptr};
    first_ += forall_(&loop_, pace_, &data_, last_ - first_);
  }
  template <bool, class Iterator_, class Test_>
  void skip_(Iterator_ &, Iterator_, Test_ &, long) const {}

  template <bool Wanted_, class Iterator_, class Test_>
  Iterator_ find_(Iterator_ first_, Iterator_ last_, Test_ &test_) const {
    skip_<Wanted_>(first_, last_, test_, 0);
    while (first_ != last_ && static_cast<bool>(test_(*first_)) != Wanted_)
      ++first_;
    return first_;
  }
};
}
#endif
#endif
