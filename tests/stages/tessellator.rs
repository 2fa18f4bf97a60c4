//! The tessellator's shader functions, against lavapipe's tessellator and against Vulkan's rules.
//!
//! `PROPTEST_CASES` sets the number of random patches in each mode.

mod capture;
#[path = "../../src/tessellation/tessellator/mod.rs"]
mod functions;
mod levels;
mod rules;

use std::cmp::Ordering;

use capture::{Point, Tessellated};
use functions::{
    Counts,
    Domain::{self, Isolines, Quads, Triangles},
    DomainOrigin::{LowerLeft, UpperLeft},
    Modes,
    Spacing::{self, Equal, FractionalEven, FractionalOdd},
    Winding::{Clockwise, CounterClockwise},
};
use levels::Levels;

#[test]
fn triangles() {
    check(modes(Triangles, Equal));
    check(Modes { winding: Clockwise, ..modes(Triangles, FractionalEven) });
    check(Modes { origin: LowerLeft, ..modes(Triangles, FractionalOdd) });
}

#[test]
fn quads() {
    check(Modes { winding: Clockwise, origin: LowerLeft, ..modes(Quads, Equal) });
    check(modes(Quads, FractionalEven));
    check(Modes { winding: Clockwise, ..modes(Quads, FractionalOdd) });
}

#[test]
fn isolines() {
    check(modes(Isolines, Equal));
    check(Modes { winding: Clockwise, ..modes(Isolines, FractionalEven) });
    check(Modes { origin: LowerLeft, ..modes(Isolines, FractionalOdd) });
}

#[test]
fn point_mode() {
    for domain in [Triangles, Quads, Isolines] {
        for spacing in [Equal, FractionalEven, FractionalOdd] {
            check(Modes { point_mode: true, ..modes(domain, spacing) });
        }
    }
}

/// No vertex jumps when a level passes an integer, even where the number of segments changes.
#[test]
fn fractional_spacing_is_continuous() {
    for spacing in [FractionalEven, FractionalOdd] {
        let around = |level: u8| [-0.001, 0.0, 0.001].map(|step| f32::from(level) + step);
        let line = |level| Levels { outer: [1.0, level, 1.0, 1.0], inner: [1.0; 2] };
        let patches = Vec::from_iter((1..=64).flat_map(around).map(line));
        let lines = capture::emulated(modes(Isolines, spacing), &patches);
        for (levels, near) in patches.chunks(3).zip(lines.chunks(3)) {
            for (from, to) in [(0, 1), (1, 0), (1, 2), (2, 1)] {
                let stays =
                    |a: &Point| near[to].vertices.iter().any(|b| (a[0] - b[0]).abs() < 0.001);
                assert!(near[from].vertices.iter().all(stays), "{spacing:?}, {:?}", levels[1]);
            }
        }
    }
}

#[test]
fn the_module_needs_no_optional_capability() {
    use naga::valid::{Capabilities, ValidationFlags, Validator};
    for domain in [Triangles, Quads, Isolines] {
        let module =
            naga_pipeline::naga::front::wgsl::parse_str(&modes(domain, FractionalOdd).wgsl())
                .unwrap();
        Validator::new(ValidationFlags::all(), Capabilities::empty()).validate(&module).unwrap();
        assert!(module.global_variables.is_empty() && module.entry_points.is_empty());
    }
}

fn modes(domain: Domain, spacing: Spacing) -> Modes {
    Modes { domain, spacing, winding: CounterClockwise, origin: UpperLeft, point_mode: false }
}

fn check(modes: Modes) {
    let patches = levels::samples();
    let ours = capture::emulated(modes, &patches);
    let theirs = capture::native(modes, &patches);
    let mut edges = rules::Edges::default();
    for ((levels, ours), theirs) in patches.iter().zip(&ours).zip(&theirs) {
        let outcome = rules::check(modes, levels, ours, &mut edges).and_then(|()| {
            // lavapipe rounds such a level down to the integer, where Vulkan rounds it up.
            let differs = modes.spacing != Equal && levels.has_one_barely_above_an_integer();
            if differs { Ok(()) } else { compare(modes, &ours.corners, theirs) }
        });
        outcome.unwrap_or_else(|fault| panic!("{fault}\n{modes:?}\n{levels:?}"));
    }

    let most = |count: fn(&Tessellated) -> usize| ours.iter().map(count).max().unwrap() as u32;
    let primitives = most(|patch| patch.corners.len()) / modes.corners();
    let vertices = most(|patch| patch.vertices.len());
    assert_eq!(modes.max_counts(), Counts { primitives, vertices }, "{modes:?}");
}

/// Compares primitives in any order. Triangles may start at any corner, but keep their winding.
fn compare(modes: Modes, ours: &[Point], theirs: &[Point]) -> Result<(), String> {
    let size = modes.corners() as usize;
    if ours.len() != theirs.len() {
        return Err(format!("{} primitives, not {}", ours.len() / size, theirs.len() / size));
    }
    let (ours, theirs) = (sorted(ours, size), sorted(theirs, size));

    // Most are equal to the bit.
    let (mut only_ours, mut only_theirs) = (Vec::new(), Vec::new());
    let (mut ours, mut theirs) = (ours.iter().peekable(), theirs.iter().peekable());
    while let (Some(a), Some(b)) = (ours.peek(), theirs.peek()) {
        match a.0.cmp(&b.0) {
            Ordering::Less => only_ours.extend(ours.next()),
            Ordering::Greater => only_theirs.extend(theirs.next()),
            Ordering::Equal => _ = (ours.next(), theirs.next()),
        }
    }
    only_ours.extend(ours);
    only_theirs.extend(theirs);

    // lavapipe's points can cross the middle of an edge by a little, and ours stop there.
    let is_near = |a: &Point, b: &Point| (0..3).all(|axis| (a[axis] - b[axis]).abs() < 0.0002);
    for (_, ours) in only_ours {
        let found = only_theirs.iter().position(|(_, theirs)| {
            let is_turned = |by| (0..size).all(|at| is_near(&ours[at], &theirs[(at + by) % size]));
            rotations(size).any(is_turned)
        });
        only_theirs.remove(found.ok_or_else(|| format!("lavapipe does not make {ours:?}"))?);
    }
    Ok(())
}

fn rotations(size: usize) -> std::ops::Range<usize> {
    0..if size == 3 { 3 } else { 1 }
}

/// The primitives, each with a key that is the same for all its rotations.
fn sorted(corners: &[Point], size: usize) -> Vec<(u128, &[Point])> {
    let key = |primitive: &[Point], first: usize| {
        (0..size).fold(0, |key, at| {
            let [u, v, _] = primitive[(first + at) % size];
            key << 40 | ((u * 65536.0) as u128) << 20 | (v * 65536.0) as u128
        })
    };
    let keyed = |each| (rotations(size).map(|first| key(each, first)).min().unwrap(), each);
    let mut primitives = Vec::from_iter(corners.chunks(size).map(keyed));
    primitives.sort_unstable_by_key(|&(key, _)| key);
    primitives
}
