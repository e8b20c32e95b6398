// `leaf` has no frame, `framed` has one, and `wrap` is inlined into `outer`.
#define APART __attribute__((noinline))

APART unsigned leaf(unsigned x) { return 4000000000u / (x | 1) + x; }

APART unsigned framed(unsigned x) { return 4000000000u / (leaf(x) | 1) + leaf(x + 1); }

static unsigned wrap(unsigned x) { return framed(x) + 3; }

APART unsigned outer(unsigned x) {
  for (int i = 0; i < 4000000; i++) x = wrap(x);
  return x;
}

// Valgrind reads no symbols from a program without data.
volatile unsigned seed = 1;

void _start(void) {
  seed = outer(seed);
  __asm__ volatile("syscall" : : "a"(60), "D"(0));
}
