//! The tessellation levels that the tests try.

use proptest::{prelude::*, sample::select, strategy::ValueTree, test_runner::TestRunner};

use crate::seeded::seeded;

#[derive(Clone, Copy, Debug)]
pub struct Levels {
    pub outer: [f32; 4],
    pub inner: [f32; 2],
}

impl Levels {
    fn from_array([a, b, c, d, e, f]: [f32; 6]) -> Self {
        Self { outer: [a, b, c, d], inner: [e, f] }
    }

    pub fn to_array(self) -> [f32; 6] {
        let Self { outer: [a, b, c, d], inner: [e, f] } = self;
        [a, b, c, d, e, f]
    }

    /// Whether a level becomes an integer when it is rounded down to 16.16 fixed point.
    pub fn has_one_barely_above_an_integer(self) -> bool {
        let is_barely = |level: &f32| level.fract() > 0.0 && level.fract() < 1.0 / 65536.0;
        self.to_array().iter().any(is_barely)
    }
}

/// Chosen patches, and then random ones.
pub fn samples() -> Vec<Levels> {
    let uniform = [0.5, 1.0, 1.00002, 2.0, 3.0, 4.0, 5.0, 30.001, 64.0].map(|level| [level; 6]);
    let mut patches = uniform.to_vec();
    // Each of the six levels takes each unusual value.
    let unusual =
        [0.0, -0.0, -2.0, f32::NAN, -f32::NAN, f32::NEG_INFINITY, f32::INFINITY, 1.0000001, 65.0];
    for level in unusual {
        for at in 0..6 {
            patches.push(std::array::from_fn(|each| if each == at { level } else { 1.0 }));
        }
    }

    let level = prop_oneof![
        4 => 0.1_f32..9.0,
        4 => 1.0_f32..70.0,
        2 => (1_u8..=64).prop_map(f32::from),
        1 => select(&[1.0, 1.00002, 2.0, 3.0][..]),
    ];
    let random = prop::array::uniform6(level);
    let mut runner = TestRunner::new(seeded(40));
    for _ in 0..runner.config().cases {
        patches.push(random.new_tree(&mut runner).unwrap().current());
    }
    patches.into_iter().map(Levels::from_array).collect()
}
