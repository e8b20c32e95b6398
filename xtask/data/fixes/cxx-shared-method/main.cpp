#include "meter.h"

int main() {
  const long v[] = {1, 20, 300, 4, 50, 600, 7};
  Meter meter;
  meter.add(v);
  meter.add_twice(v);
  return meter.total == 0;
}
