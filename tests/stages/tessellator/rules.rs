//! What Vulkan promises of a tessellated patch, whichever pattern is used.

use std::collections::HashMap;

use super::{
    Levels,
    capture::{Point, Tessellated},
    functions::{Domain, DomainOrigin, Modes, Spacing, Winding},
};

/// The points along the first edge that was seen with each level, by the level's bits.
pub type Edges = HashMap<u32, Vec<f32>>;

macro_rules! ensure {
    ($holds:expr, $($fault:tt)*) => {
        let holds: bool = $holds;
        if !holds {
            return Err(format!($($fault)*));
        }
    };
}

pub fn check(
    modes: Modes,
    levels: &Levels,
    patch: &Tessellated,
    edges: &mut Edges,
) -> Result<(), String> {
    let sides = match modes.domain {
        Domain::Triangles => 3,
        Domain::Quads => 4,
        Domain::Isolines => 2,
    };
    let outer = &levels.outer[..sides];
    if !outer.iter().all(|&level| level > 0.0) {
        ensure!(patch.corners.is_empty() && patch.vertices.is_empty(), "the patch is not culled");
        return Ok(());
    }

    check_vertices(modes.domain, patch)?;
    if modes.domain == Domain::Isolines {
        let lines = segments(Spacing::Equal, outer[0]);
        let per_line = segments(modes.spacing, outer[1]) + 1;
        ensure!(patch.vertices.len() == lines * per_line, "{} vertices", patch.vertices.len());
        for line in patch.vertices.chunks(per_line) {
            check_edge(modes.spacing, outer[1], line.iter().map(|[u, ..]| *u).collect(), edges)?;
        }
    } else if !modes.point_mode {
        check_cover(modes, patch)?;
        let outline = outline(patch)?;
        let expected: usize = outer.iter().map(|&level| segments(modes.spacing, level)).sum();
        ensure!(outline.len() == expected, "{} open edges, not {expected}", outline.len());
        for (side, &level) in outer.iter().enumerate() {
            let points = side_points(modes.domain, side, &outline, patch);
            check_edge(modes.spacing, level, points, edges)?;
        }
    }
    Ok(())
}

fn segments(spacing: Spacing, level: f32) -> usize {
    match spacing {
        Spacing::Equal => level.clamp(1.0, 64.0).ceil() as usize,
        Spacing::FractionalEven => (level.clamp(2.0, 64.0).ceil() as usize).next_multiple_of(2),
        Spacing::FractionalOdd => level.clamp(1.0, 63.0).ceil() as usize | 1,
    }
}

/// The indexed form gives the same bits as the direct one, and uses every vertex.
fn check_vertices(domain: Domain, patch: &Tessellated) -> Result<(), String> {
    let mut is_used = vec![false; patch.vertices.len()];
    for (corner, &index) in patch.corners.iter().zip(&patch.indices) {
        ensure!(patch.vertices.get(index) == Some(corner), "{corner:?} is not vertex {index}");
        is_used[index] = true;
    }
    ensure!(!is_used.contains(&false), "a vertex is not used");
    for point @ &[u, v, w] in &patch.vertices {
        let is_inside = point.iter().all(|&x| (0.0..=1.0).contains(&x) && 1.0 - (1.0 - x) == x);
        let expected = if domain == Domain::Triangles { 1.0 - u - v } else { 0.0 };
        ensure!(is_inside && w == expected, "{point:?} is not in the domain");
    }
    Ok(())
}

/// All triangles have the same winding, and their areas add up to the domain's.
fn check_cover(modes: Modes, patch: &Tessellated) -> Result<(), String> {
    let is_counter_clockwise = modes.winding == Winding::CounterClockwise;
    let is_positive = is_counter_clockwise == (modes.origin == DomainOrigin::LowerLeft);
    let cross = |a: Point, b: Point| a[0] as f64 * b[1] as f64 - a[1] as f64 * b[0] as f64;
    let mut total = 0.0;
    for triangle in patch.corners.chunks(3) {
        let area = (0..3).map(|at| cross(triangle[at], triangle[(at + 1) % 3])).sum::<f64>() / 2.0;
        let area = if is_positive { area } else { -area };
        ensure!(area >= 0.0 || is_sliver(modes, triangle, area), "{triangle:?} is flipped");
        total += area;
    }
    let expected = if modes.domain == Domain::Quads { 1.0 } else { 0.5 };
    ensure!(total == expected, "the triangles cover an area of {total}");
    Ok(())
}

/// A concentric triangle that has just begun to grow can be closer to the next than the rounding
/// of barycentric coordinates, which can then flip a triangle between the two.
fn is_sliver(modes: Modes, triangle: &[Point], area: f64) -> bool {
    let length = |a: Point, b: Point| f64::from((a[0] - b[0]).hypot(a[1] - b[1]));
    let base = (0..3).map(|at| length(triangle[at], triangle[(at + 1) % 3])).fold(0.0, f64::max);
    let height = 2.0 * area.abs() / base;
    modes.domain == Domain::Triangles && modes.spacing != Spacing::Equal && height < 2.0 / 65536.0
}

/// The edges that only one triangle has. Any other must be shared by two, in opposite directions.
fn outline(patch: &Tessellated) -> Result<Vec<[usize; 2]>, String> {
    let mut ends = vec![Vec::new(); patch.vertices.len()];
    for triangle in patch.indices.chunks(3) {
        for (from, to) in [(0, 1), (1, 2), (2, 0)].map(|(a, b)| (triangle[a], triangle[b])) {
            ensure!(from != to && !ends[from].contains(&to), "{triangle:?} repeats an edge");
            ends[from].push(to);
        }
    }
    let edges = (0..).zip(&ends).flat_map(|(from, ends)| ends.iter().map(move |&to| [from, to]));
    Ok(edges.filter(|&[from, to]| !ends[to].contains(&from)).collect())
}

/// Where the outline's points lie along one side of the domain, in rising order.
fn side_points(
    domain: Domain,
    side: usize,
    outline: &[[usize; 2]],
    patch: &Tessellated,
) -> Vec<f32> {
    let (fixed, value, along) = match domain {
        Domain::Triangles => (side, 0.0, (side + 1) % 3),
        _ => (side % 2, (side / 2) as f32, 1 - side % 2),
    };
    let mut points = vec![0.0];
    for [a, b] in outline.iter().map(|edge| edge.map(|index| patch.vertices[index])) {
        if a[fixed] == value && b[fixed] == value && a != b {
            points.push(a[along].max(b[along]));
        }
    }
    points.sort_by(f32::total_cmp);
    points
}

/// An edge is symmetric and depends only on its level, so that neighbors meet without cracks.
/// All its segments but two have one length, and those two are no longer.
fn check_edge(
    spacing: Spacing,
    level: f32,
    mut points: Vec<f32>,
    edges: &mut Edges,
) -> Result<(), String> {
    points.dedup();
    let mirrored = Vec::from_iter(points.iter().rev().map(|x| 1.0 - x));
    ensure!(points == mirrored, "an edge of level {level} is not symmetric: {points:?}");

    let mut lengths = Vec::from_iter(points.windows(2).map(|pair| pair[1] - pair[0]));
    lengths.sort_by(|a, b| b.total_cmp(a));
    let count = segments(spacing, level);
    let equal = if spacing == Spacing::Equal { count } else { count.max(3) - 2 };
    ensure!((equal..=count).contains(&lengths.len()), "level {level} has the points {points:?}");
    // The rounding of up to 31 lengths from each end adds up in the middle.
    let is_even = lengths[0] - lengths[equal - 1] < 32.0 / 65536.0;
    ensure!(is_even, "level {level} has segments of the lengths {lengths:?}");

    let first = edges.entry(level.to_bits()).or_insert_with(|| points.clone());
    ensure!(*first == points, "level {level} gives both {first:?} and {points:?}");
    Ok(())
}
