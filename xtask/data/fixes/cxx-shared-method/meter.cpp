#include "meter.h"

extern "C" int printf(const char *, ...);

void Meter::add(const long *v) {
#define ADD(i) if (v[i] > total) total += printf("%ld\n", v[i]);
  ADD(0) ADD(1) ADD(2) ADD(3) ADD(4) ADD(5)
}

void Meter::add_twice(const long *v) {
  add(v);
  add(v + 1);
}
