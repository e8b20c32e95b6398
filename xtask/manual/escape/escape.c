// Escapes generated text for HTML, as many times as the argument says, and prints a digest.
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

typedef struct {
  char *bytes;
  size_t length, capacity;
} buffer;

static void put(buffer *out, char byte) {
  if (out->length == out->capacity) {
    size_t capacity = out->capacity ? 2 * out->capacity : 64;
    char *bytes = malloc(capacity);
    if (!bytes) {
      fprintf(stderr, "no room for %zu bytes\n", capacity);
      fflush(stdout);
      exit(1);
    }
    if (getenv("TRACE")) fprintf(stderr, "growing from %zu to %zu bytes\n", out->capacity, capacity);
    if (out->length) memcpy(bytes, out->bytes, out->length);
    memset(bytes + out->length, 0, capacity - out->length);
    free(out->bytes);
    out->bytes = bytes;
    out->capacity = capacity;
  }
  out->bytes[out->length++] = byte;
}

void escape(buffer *out, const buffer *text) {
  for (size_t i = 0; i < text->length; i++) {
    char byte = text->bytes[i];
    const char *entity = byte == '<' ? "&lt;" : byte == '&' ? "&amp;" : NULL;
    if (!entity) put(out, byte);
    while (entity && *entity) put(out, *entity++);
  }
}

int main(int argc, char **argv) {
  buffer text = {0}, out = {0};
  for (unsigned i = 0; i < 10000; i++) put(&text, ' ' + i * i % 89);
  unsigned digest = 0;
  for (int round = argc > 1 ? atoi(argv[1]) : 1; round > 0; round--) {
    out.length = 0;
    escape(&out, &text);
    digest = 31 * digest + out.bytes[round % out.length];
  }
  printf("%u\n", digest);
}
