//! Times emulated tessellation and geometry stages beside a Vulkan driver's own.
//!
//! ```sh
//! cargo bench --features wgpu --bench stages -- [--cpu-time] [--spirv FOLDER] [PART_OF_A_SCENE_NAME...]
//! ```
//!
//! The driver is lavapipe, unless `WGPU_ADAPTER_NAME` holds part of another's name. The shaders are
//! compiled with `glslangValidator`. `--spirv` keeps the results in a folder, and a later run with
//! that folder needs no compiler. `--cpu-time` is for lavapipe on a busy Linux machine.

mod emulated;
#[path = "../../tests/support/glsl.rs"]
mod glsl;
#[path = "../../tests/support/native/mod.rs"]
mod native;
mod scenes;

use std::{
    env, fs,
    path::PathBuf,
    time::{Duration, Instant},
};

use emulated::{Emulated, Gpu};
use native::{Binding, Draw, Native, Stage, Topology, vk};
use scenes::{Between, PATCH_POINTS, SIZE, Scene};

type Result<T, E = Box<dyn std::error::Error>> = std::result::Result<T, E>;

/// A scene gets at least the first number of rounds, and at most the second within the time.
const ROUNDS: [usize; 2] = [3, 101];
const TIME_PER_SCENE: Duration = Duration::from_secs(5);

#[derive(Clone, Copy)]
enum Clock {
    /// From submission to completion.
    Wall,
    /// The time that all threads ran, which for our side includes recording the commands.
    Cpu,
}

impl Clock {
    /// `submit` returns its wall time.
    fn milliseconds(self, submit: impl FnOnce() -> Result<Duration>) -> Result<f64> {
        let time = match self {
            Self::Wall => submit()?,
            Self::Cpu => {
                let start = cpu_time()?;
                submit()?;
                cpu_time()?.saturating_sub(start)
            }
        };
        Ok(time.as_secs_f64() * 1e3)
    }
}

fn cpu_time() -> Result<Duration> {
    let mut nanoseconds = 0;
    for thread in fs::read_dir("/proc/self/task")? {
        let statistics = fs::read_to_string(thread?.path().join("schedstat"))?;
        nanoseconds += statistics.split(' ').next().unwrap_or_default().parse::<u64>()?;
    }
    Ok(Duration::from_nanos(nanoseconds))
}

fn main() -> Result<()> {
    set_environment();
    let (mut clock, mut folder, mut filters) = (Clock::Wall, None, Vec::new());
    let mut arguments = env::args().skip(1).filter(|argument| argument != "--bench");
    while let Some(argument) = arguments.next() {
        match argument.as_str() {
            "--cpu-time" => clock = Clock::Cpu,
            "--spirv" => {
                let path = PathBuf::from(arguments.next().ok_or("`--spirv` needs a folder")?);
                fs::create_dir_all(folder.insert(path))?;
            }
            _ => filters.push(argument),
        }
    }
    let mut scenes = scenes::all(folder.as_deref())?;
    scenes
        .retain(|scene| filters.is_empty() || filters.iter().any(|part| scene.name.contains(part)));
    if scenes.is_empty() {
        return Err(format!("no scene is called any of {filters:?}").into());
    }

    let gpu = Gpu::open()?;
    println!(
        "| Scene | Triangles | Native, ms | Ours, ms | Dispatches, ms | Ratio \
         | Native, ns per triangle | Ours, ns per triangle | Scratch, KiB | Rounds |\n|{}",
        "---|".repeat(10)
    );
    scenes.iter().try_for_each(|scene| measure(&gpu, scene, clock))
}

/// Gives both sides the same device, and neither a validation layer.
#[expect(unsafe_code, reason = "both sides read their settings from the environment")]
fn set_environment() {
    for (name, value) in [("WGPU_ADAPTER_NAME", "llvmpipe"), ("NO_VALIDATION_LAYER", "1")] {
        if env::var_os(name).is_none() {
            // SAFETY: `main` calls this first, so there is no other thread.
            unsafe { env::set_var(name, value) };
        }
    }
}

fn measure(gpu: &Gpu, scene: &Scene, clock: Clock) -> Result<()> {
    // The first draw also has the driver compile its shaders.
    let (native, ours) = (Native::get().draw(&native_draw(scene)), Emulated::new(gpu, scene)?);
    ours.draw()?;
    require_same_picture(scene, &native.pixels(), &ours.pixels()?)?;

    let (start, mut rounds) = (Instant::now(), Vec::new());
    while rounds.len() < ROUNDS[usize::from(start.elapsed() < TIME_PER_SCENE)] {
        rounds.push([
            clock.milliseconds(|| Ok(native.submit()))?,
            clock.milliseconds(|| ours.draw())?,
            clock.milliseconds(|| ours.dispatch())?,
        ]);
    }
    let [native_ms, our_ms, dispatch_ms] =
        [0, 1, 2].map(|column| median(rounds.iter().map(|times| times[column])));
    let ratio = median(rounds.iter().map(|[native, ours, _]| ours / native));
    let [native_ns, our_ns] = [native_ms, our_ms].map(|ms| ms * 1e6 / f64::from(scene.triangles));
    println!(
        "| {} | {} | {native_ms:.2} | {our_ms:.2} | {dispatch_ms:.2} | {ratio:.2} \
         | {native_ns:.2} | {our_ns:.2} | {} | {} |",
        scene.name,
        scene.triangles,
        ours.scratch_bytes() / 1024,
        rounds.len(),
    );
    Ok(())
}

fn native_draw(scene: &Scene) -> Draw {
    let (topology, mut stages) = match &scene.between {
        Between::Tessellation { control, evaluation } => (
            Topology::Patches(PATCH_POINTS),
            vec![Stage::control(control), Stage::evaluation(evaluation)],
        ),
        Between::Geometry(geometry) => (
            Topology::Primitives(vk::PrimitiveTopology::POINT_LIST),
            vec![Stage::geometry(geometry)],
        ),
    };
    stages.extend([Stage::vertex(&scene.vertex), Stage::fragment(&scene.fragment)]);
    Draw {
        topology,
        bindings: vec![Binding::uniform(0, 0, &Native::get().buffer(&scene.uniforms))],
        target: native::Target { size: [SIZE; 2], ..Default::default() },
        vertices: 0..scene.vertices,
        instances: 0..scene.instances,
        ..Draw::new(stages)
    }
}

/// Fails if more than 0.1% of the lit pixels differ.
fn require_same_picture(scene: &Scene, native: &[[u8; 4]], ours: &[[u8; 4]]) -> Result<()> {
    let lit = native.iter().filter(|pixel| pixel[3] > 0).count();
    let differs = |(a, b): &(&[u8; 4], &[u8; 4])| a.iter().zip(*b).any(|(a, b)| a.abs_diff(*b) > 2);
    let different = native.iter().zip(ours).filter(differs).count();
    if lit < native.len() / 4 || different * 1000 > lit {
        return Err(format!("{}: {different} of {lit} lit pixels differ", scene.name).into());
    }
    Ok(())
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    values.sort_by(f64::total_cmp);
    values[values.len() / 2]
}
