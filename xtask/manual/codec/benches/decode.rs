fn main() {
    std::hint::black_box(codec::spread(std::hint::black_box(7)));
}
