int outside(int);
__attribute__((noinline)) int kept(int x) { return x * 3; }
__attribute__((weak)) int hook(int x) { return x + 1; }
__attribute__((target("avx2"))) static inline int wide(int x) { return x + 2; }
static int tiny(int x) { return x + 5; }
#define STEP x = outside(x) + outside(x + 1) * outside(x + 2);
int big(int x) { STEP STEP STEP return x; }
int top(int x) { return kept(x) + hook(x) + wide(x) + tiny(x) + big(x); }
