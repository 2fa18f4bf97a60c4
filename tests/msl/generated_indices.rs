//! Robustness leaves out the clamps that it can prove needless. Here generated index expressions,
//! many of them only just in or out of range, try those proofs on the guard page.

use naga_pipeline::Robustness;
use proptest::{collection::vec, sample::select};

use crate::{
    host::{Bindings, Stage},
    indices::{INPUTS, LENGTHS, RUNTIME_LENGTH, access, shader},
    seeded::for_all,
};

fn bindings() -> Bindings {
    let bindings = Bindings::default().words(20, [0; 3]).words(21, INPUTS);
    let bindings = bindings.words(22, 0..RUNTIME_LENGTH);
    LENGTHS.into_iter().fold(bindings, |bindings, length| bindings.words(length, 0..length))
}

#[test]
fn no_generated_index_strays_or_gives_another_element() {
    for_all(24, (select(&["u32", "i32"][..]), vec(access(), 1..120)), |(ty, accesses)| {
        let kernel = Stage::kernel(&shader(ty, &accesses), Robustness::On);
        let counts = kernel.dispatch(&bindings(), 1).unwrap().words(20);
        let [inside, outside, wrong] = counts[..] else { unreachable!() };
        assert_eq!(wrong, 0, "of {inside} in range and {outside} out of it");
    });
}

#[test]
fn without_robustness_generated_indices_stray() {
    for_all(2, (select(&["u32", "i32"][..]), vec(access(), 60)), |(ty, accesses)| {
        let kernel = Stage::kernel(&shader(ty, &accesses), Robustness::Off);
        assert!(kernel.dispatch(&bindings(), 1).is_err());
    });
}
