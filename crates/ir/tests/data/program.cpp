// Exceptions, inlining, inline assembly, variadic calls and a computed goto.
extern "C" int print(const char *, ...);
struct Big { long words[5]; };
struct Guard { ~Guard(); };
Big copy(Big);
void (*hook)(int);

__attribute__((always_inline)) static inline int inner(int x) { return print("%d", x + 1); }
__attribute__((always_inline)) static inline int outer(int x) { return inner(x) * 2; }

int run(int n, Big big) {
  Guard guard;
  try {
    hook(n);
    big = copy(big);
  } catch (int code) {
    print("%d %f %p", code, code * 0.5, &big);
  }
  asm volatile("nop");
  return outer(n);
}

int jump(int n) {
  static void *targets[] = {&&even, &&odd};
  goto *targets[n & 1];
even:
  return print("even");
odd:
  return 1;
}
