struct Meter {
  long total = 0;
  void add(const long *v);
  void add_twice(const long *v);
};
