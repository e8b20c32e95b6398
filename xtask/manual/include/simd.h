__attribute__((target("avx2"))) static inline int dot(int a, int b) { return a * b; }
