// As ../main.cpp, with the crate `adstxt`. Checking UTF-8 and merging repeats are not timed.
use adstxt::{AdsTxt, Relation};
use std::collections::HashSet;

extern "C" {
    fn clock() -> i64; // CPU microseconds.
}

fn distinct_records(text: &str) -> usize {
    let records = AdsTxt::parse(text).records.into_iter();
    let identities = records
        .map(|(r, _)| (r.domain.to_lowercase(), r.account_id, r.relation == Relation::Direct));
    identities.collect::<HashSet<_>>().len()
}

fn main() {
    let arguments: Vec<String> = std::env::args().collect();
    let passes: usize = arguments[1].parse().unwrap();
    let read = |path| String::from_utf8_lossy(&std::fs::read(path).unwrap()).into_owned();
    let texts: Vec<String> = arguments[2..].iter().map(read).collect();

    let start = unsafe { clock() };
    for _ in 0..passes {
        for text in &texts {
            let parsed = AdsTxt::parse(text);
            // Keeps the compiler from dropping the work.
            unsafe { std::ptr::read_volatile(&parsed.records.as_ptr()) };
        }
    }
    let seconds = (unsafe { clock() } - start) as f64 / 1e6;
    println!("{} {}", seconds, texts.iter().map(|text| distinct_records(text)).sum::<usize>());
}
