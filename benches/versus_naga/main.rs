//! Compile time, from a parsed shader to code, against stock naga.
//!
//! `cargo bench --bench versus_naga [-- FILE.wgsl...]`

mod generated;
mod stock;

use std::{hint::black_box, path::Path, time::Instant};

use naga_pipeline::{
    Entry, MslTarget, Robustness, Shader, SingleStage, SpirvTarget, VertexBuffer,
    naga::{ScalarKind, ShaderStage, proc::BoundsCheckPolicy},
    passes::entry_point_io::Interface,
    wgpu_types::{VertexAttribute, VertexFormat},
};
use stock::Stock;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

const OWN_SHADERS: [(&str, &str); 3] = [
    ("mesh", include_str!("../../examples/shaders/mesh.wgsl")),
    ("blur", include_str!("../shaders/blur.wgsl")),
    ("culling", include_str!("../shaders/culling.wgsl")),
];

const ROUNDS: usize = 301;

#[derive(Clone, Copy, PartialEq)]
enum Target {
    Msl,
    Spirv,
    PulledMsl,
    /// Only on our side, to tell what the bounds checks cost.
    UncheckedMsl,
    /// On our side only what naga itself must do, with no pass and no bounds check.
    Floor,
}

/// One shader, parsed by both sides.
struct Subject {
    ours: Shader,
    stock: Stock,
    unchecked: Stock,
}

impl Subject {
    fn new(source: &str) -> Result<Self> {
        Ok(Self {
            ours: Shader::from_wgsl(source)?,
            stock: Stock::new(source, BoundsCheckPolicy::Restrict)?,
            unchecked: Stock::new(source, BoundsCheckPolicy::Unchecked)?,
        })
    }

    /// Microseconds for our side and for naga's, for each of the first `count` entry points.
    fn time(&self, target: Target, count: usize) -> Result<Vec<[f64; 2]>> {
        let mut times = Vec::new();
        for (index, entry) in self.ours.entries().enumerate().take(count) {
            let buffers = match (target, entry.stage()) {
                (Target::PulledMsl, ShaderStage::Vertex) => vec![interleaved_layout(entry)?],
                (Target::PulledMsl, _) => continue,
                _ => Vec::new(),
            };
            let robustness =
                if target == Target::UncheckedMsl { Robustness::Off } else { Robustness::On };
            let ours = || SingleStage::new(entry).vertex_buffers(&buffers).robustness(robustness);
            times.push(match target {
                Target::Spirv => race(
                    || Ok(ours().to_spirv(&SpirvTarget::default())?),
                    || self.stock.spirv(index),
                )?,
                Target::Floor => {
                    let module = entry.extract();
                    race(|| self.unchecked.msl_from_a_copy(&module), || self.stock.msl(index, &[]))?
                }
                _ => race(
                    || Ok(ours().to_msl(&MslTarget::default())?),
                    || self.stock.msl(index, &buffers),
                )?,
            });
        }
        Ok(times)
    }
}

fn sum(times: &[[f64; 2]]) -> [f64; 2] {
    [0, 1].map(|side| times.iter().map(|each| each[side]).sum())
}

/// The geometric mean of our time over naga's.
fn geomean(times: impl ExactSizeIterator<Item = [f64; 2]>) -> f64 {
    let count = times.len() as f64;
    (times.map(|[ours, stock]| (ours / stock).ln()).sum::<f64>() / count).exp()
}

/// The median microseconds of each. They take turns, so that both meet the same disturbances.
fn race<A, B>(first: impl Fn() -> Result<A>, second: impl Fn() -> Result<B>) -> Result<[f64; 2]> {
    fn once<T>(run: &impl Fn() -> Result<T>) -> Result<f64> {
        let start = Instant::now();
        drop(black_box(run()?));
        Ok(start.elapsed().as_secs_f64() * 1e6)
    }
    let mut times = [Vec::new(), Vec::new()];
    for _ in 0..ROUNDS {
        times[0].push(once(&first)?);
        times[1].push(once(&second)?);
    }
    Ok(times.map(|mut times| *times.select_nth_unstable_by(ROUNDS / 2, f64::total_cmp).1))
}

/// One buffer that holds a four-component attribute for each input.
fn interleaved_layout(entry: Entry<'_>) -> Result<VertexBuffer> {
    let module = entry.extract();
    let inputs = Interface::of(&module, &module.entry_points[0])?.inputs;
    let located = inputs.iter().filter_map(|leaf| Some((leaf.location()?, leaf.ty.scalar.kind)));
    let attribute = |(offset, (shader_location, kind))| {
        let format = match kind {
            ScalarKind::Uint => VertexFormat::Uint32x4,
            ScalarKind::Sint => VertexFormat::Sint32x4,
            _ => VertexFormat::Float32x4,
        };
        VertexAttribute { format, offset, shader_location }
    };
    let attributes: Vec<_> = (0..).step_by(16).zip(located).map(attribute).collect();
    Ok(VertexBuffer {
        array_stride: 16 * attributes.len().max(1) as u64,
        attributes,
        ..Default::default()
    })
}

/// The calls of `min` and `clamp` that bounds checks add to the MSL, ours and naga's.
fn count_clamps(subject: &Subject) -> Result<[usize; 2]> {
    let count = |msl: &str| msl.matches("min(").count() + msl.matches("clamp(").count();

    let mut added = [0; 2];
    for (index, entry) in subject.ours.entries().enumerate() {
        let ours = |robustness| {
            SingleStage::new(entry).robustness(robustness).to_msl(&MslTarget::default())
        };
        added[0] +=
            count(&ours(Robustness::On)?.stage.code) - count(&ours(Robustness::Off)?.stage.code);
        added[1] +=
            count(&subject.stock.msl(index, &[])?) - count(&subject.unchecked.msl(index, &[])?);
    }
    Ok(added)
}

fn print_row(shader: &str, target: &str, times: &[[f64; 2]]) {
    let [ours, stock] = sum(times);
    println!("{shader:<32} {target:<12} {ours:>9.1} {stock:>9.1} {:>6.2}", ours / stock);
}

fn print_scaling() -> Result<()> {
    let many = Subject::new(&generated::many_entry_points(200))?;
    print_row("1 of 200 entry points", "MSL", &many.time(Target::Msl, 1)?);
    print_row("1 of 200 entry points", "SPIR-V", &many.time(Target::Spirv, 1)?);

    let [small, large] =
        [Subject::new(&generated::long_shader(10))?, Subject::new(&generated::long_shader(100))?];
    print_row("10 functions", "MSL", &small.time(Target::Msl, 1)?);
    print_row("100 functions", "MSL", &large.time(Target::Msl, 1)?);

    let compile = |subject: &Subject| {
        Ok(SingleStage::new(subject.ours.entry("main")?).to_msl(&MslTarget::default())?)
    };
    let [small_time, large_time] = race(|| compile(&small), || compile(&large))?;
    let peak = |subject| {
        allocation_counter::measure(|| drop(black_box(compile(subject)))).bytes_max as f64
    };
    println!(
        "\nten times the size: {:.1} times the time, {:.1} times the peak memory",
        large_time / small_time,
        peak(&large) / peak(&small)
    );
    Ok(())
}

fn main() -> Result<()> {
    // cargo passes `--bench`.
    let paths: Vec<_> =
        std::env::args().skip(1).filter(|argument| !argument.starts_with("--")).collect();
    let read = |path: &String| {
        let name = Path::new(path).file_stem().unwrap_or_default().to_string_lossy().into_owned();
        Ok((name, std::fs::read_to_string(path).map_err(|cause| format!("{path}: {cause}"))?))
    };
    let mut shaders: Vec<_> = paths.iter().map(read).collect::<Result<_>>()?;
    if shaders.is_empty() {
        shaders.extend(OWN_SHADERS.map(|(name, source)| (name.to_owned(), source.to_owned())));
    }

    println!(
        "{:<32} {:<12} {:>9} {:>9} {:>6}",
        "shader", "target", "ours, µs", "naga, µs", "ratio"
    );
    let (mut by_default, mut unchecked, mut floor) = (Vec::new(), Vec::new(), Vec::new());
    let mut from_source = Vec::new();
    let mut clamps = [0; 2];
    for (name, source) in &shaders {
        let subject = Subject::new(source)?;
        let reading = race(|| Ok(Shader::from_wgsl(source)?), || stock::read(source))?;
        print_row(name, "reading", &[reading]);
        for (target, label) in
            [(Target::Msl, "MSL"), (Target::Spirv, "SPIR-V"), (Target::PulledMsl, "MSL, pulled")]
        {
            let times = subject.time(target, usize::MAX)?;
            if !times.is_empty() {
                print_row(name, label, &times);
            }
            if target == Target::Msl {
                from_source.push(sum(&[reading, sum(&times)]));
                by_default.push(times);
            }
        }
        unchecked.push(sum(&subject.time(Target::UncheckedMsl, usize::MAX)?));
        floor.push(sum(&subject.time(Target::Floor, usize::MAX)?));
        let added = count_clamps(&subject)?;
        clamps = [clamps[0] + added[0], clamps[1] + added[1]];
    }
    print_scaling()?;
    println!("clamps added to the MSL: {} (naga: {})", clamps[0], clamps[1]);
    println!("MSL, naga alone on a copy, with no pass: {:.2}", geomean(floor.into_iter()));
    println!(
        "MSL, mean over the shaders with our robustness off: {:.2}",
        geomean(unchecked.into_iter())
    );
    println!("MSL from source text, reading included: {:.2}", geomean(from_source.into_iter()));
    println!("MSL, mean over the entry points: {:.2}", geomean(by_default.concat().into_iter()));
    println!("geomean vs naga: {:.2}", geomean(by_default.iter().map(|times| sum(times))));
    Ok(())
}
