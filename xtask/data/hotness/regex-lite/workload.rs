//! Searches a server's log with a few patterns.

use regex_lite::Regex;

fn main() {
    let rounds: u32 = std::env::args().nth(1).map_or(1, |rounds| rounds.parse().unwrap());
    let mut log = String::new();
    for i in 0..500 {
        let (host, page, status, method) = (i * 7 % 256, i * 37 % 1000, 200 + i % 4 * 101, ["GET", "POST"][i % 2]);
        log += &format!("10.0.{host}.{} ann{i}@example.org \"{method} /café/{page}.html\" {status}\n", i % 200);
    }
    let patterns = [r"(\d+)\.(\d+)\.(\d+)\.(\d+)", r"\b(\w+)@\w+\.org\b", r"(?m)(GET|POST) (\S+) [45]\d\d$"];

    let mut digest: usize = 0;
    for _ in 0..rounds {
        for pattern in patterns {
            for found in Regex::new(pattern).unwrap().captures_iter(&log) {
                digest = digest.wrapping_mul(31).wrapping_add(found[0].len() + found[1].len());
            }
        }
        digest ^= Regex::new("[aeiou]n+").unwrap().replace_all(&log, "<$0>").len();
    }
    println!("{digest}");
}
