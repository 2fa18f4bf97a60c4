//! Property tests that try the same cases on every run.

#![allow(dead_code, reason = "each test binary uses its own part")]

use proptest::{
    strategy::Strategy,
    test_runner::{Config, RngSeed, TestRunner},
};

/// The same `cases` on every run, unless `PROPTEST_CASES` or `PROPTEST_RNG_SEED` ask for others.
pub fn seeded(cases: u32) -> Config {
    let asked = Config::default();
    Config {
        cases: if std::env::var_os("PROPTEST_CASES").is_some() { asked.cases } else { cases },
        rng_seed: if asked.rng_seed == RngSeed::Random {
            RngSeed::Fixed(1)
        } else {
            asked.rng_seed
        },
        failure_persistence: None,
        max_shrink_iters: 200,
        ..asked
    }
}

/// Runs `test`, which panics on a fault, on `cases` values.
pub fn for_all<S: Strategy>(cases: u32, strategy: S, test: impl Fn(S::Value)) {
    let outcome = TestRunner::new(seeded(cases)).run(&strategy, |value| {
        test(value);
        Ok(())
    });
    outcome.unwrap_or_else(|error| panic!("{error}"));
}
