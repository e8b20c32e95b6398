use std::arch::x86_64::*;

trait Lanes: Copy {
    fn square(self, row: &mut [f32; 8]);
}

#[derive(Clone, Copy)]
struct Plain;
#[derive(Clone, Copy)]
struct Wide;

impl Lanes for Plain {
    #[inline(always)]
    fn square(self, row: &mut [f32; 8]) {
        row.iter_mut().for_each(|x| *x *= *x);
    }
}

impl Lanes for Wide {
    #[inline(always)]
    fn square(self, row: &mut [f32; 8]) {
        unsafe {
            let x = _mm256_loadu_ps(row.as_ptr());
            _mm256_storeu_ps(row.as_mut_ptr(), _mm256_mul_ps(x, x));
        }
    }
}

// One instance runs on every processor, so a target feature here would crash it.
fn powers<L: Lanes>(lanes: L, rows: &mut [[f32; 8]]) {
    for row in rows {
        lanes.square(row);
        lanes.square(row);
        lanes.square(row);
        lanes.square(row);
    }
}

#[target_feature(enable = "avx")]
unsafe fn wide(one: &mut [[f32; 8]], other: &mut [[f32; 8]]) {
    powers(Wide, one);
    powers(Wide, other);
}

fn main() {
    let (mut one, mut other) = std::hint::black_box((vec![[1.5; 8]; 9], vec![[0.5; 8]; 9]));
    if is_x86_feature_detected!("avx") {
        unsafe { wide(&mut one, &mut other) }
    } else {
        powers(Plain, &mut one);
        powers(Plain, &mut other);
    }
    println!("{} {}", one[8][7], other[0][0]);
}
