#include <stdio.h>

__attribute__((target("avx2,bmi2"))) static void add8(int *to, const int *from) {
  for (int i = 0; i < 8; i++) to[i] += from[i] * from[i];
}

__attribute__((target("avx2"), noinline)) static void sum_wide(int *to, const int *from, int n) {
  for (int i = 0; i < n; i += 8) add8(to + i, from + i);
}

static void trace(const int *v) {
#define SHOW(i) if (v[i] > i) printf("%d: %d\n", i, v[i]);
  SHOW(0) SHOW(1) SHOW(2) SHOW(3) SHOW(4) SHOW(5) SHOW(6) SHOW(7)
  SHOW(8) SHOW(9) SHOW(10) SHOW(11) SHOW(12) SHOW(13) SHOW(14) SHOW(15)
}

int to[64], from[64];

int main(int count, char **words) {
  for (int i = 0; i < 64; i++) from[i] = i + count;
  trace(from);
  if (__builtin_cpu_supports("avx2") && __builtin_cpu_supports("bmi2"))
    sum_wide(to, from, 64 * count);
  else
    for (int i = 0; i < 64; i++) to[i] += from[i] * from[i];
  trace(to);
}
