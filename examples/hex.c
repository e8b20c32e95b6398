#include <stdio.h>

static int digit(int c, int column) {
  if (c >= '0' && c <= '9') return c - '0';
  if (c >= 'a' && c <= 'f') return c - 'a' + 10;
  fflush(stdout);
  fprintf(stderr, "column %d: ", column);
  fprintf(stderr, "%c is no digit\n", c);
  fputs("expected 0-9 or a-f\n", stderr);
  fflush(stderr);
  return -1;
}

int byte(const char *s, int at) { return digit(s[at], at) * 16 + digit(s[at + 1], at + 1); }
