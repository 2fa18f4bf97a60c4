//! What the safety checks cost on a device: ours and plain wgpu's, against unchecked code.
//!
//! `cargo bench --features wgpu --bench kernels [-- [--run | --creation] KERNEL...]`. A kernel is the
//! name of one in `shaders/`, or a file like those. `WGPU_ADAPTER_NAME` chooses among several devices.
//!
//! With `-- --loops FILE...` it counts the loops that keep a counter instead.

mod device;
mod loops;

use std::time::Instant;

use device::Bench;

type Result<T> = std::result::Result<T, Box<dyn std::error::Error>>;

macro_rules! kernels {
    ($($name:literal),*) => { &[$(($name, include_str!(concat!("shaders/", $name, ".wgsl")))),*] };
}

/// The first line of each gives its workgroups along x and y, and `main` is its last function.
const KERNELS: &[(&str, &str)] = kernels![
    "matmul",
    "pool",
    "transpose",
    "reduce",
    "histogram",
    "shuffle",
    "box_blur",
    "weights",
    "collatz",
    "search",
    "digits",
    "bitonic"
];
const BINDINGS: &str = include_str!("shaders/bindings.wgsl");

const RUN_ROUNDS: usize = 31;
const CREATION_ROUNDS: usize = 15;

/// A dispatch repeats its work along z until it lasts this many seconds, so that its own cost does
/// not count on a fast device.
const SHORTEST_DISPATCH: f64 = 0.02;
const MOST_LAYERS: u32 = 65_535;

/// The milliseconds of the first variant, and the time of each over that.
struct Row {
    milliseconds: f64,
    ratios: Vec<f64>,
}

fn median(values: impl Iterator<Item = f64>) -> f64 {
    let mut values: Vec<_> = values.collect();
    let middle = values.len() / 2;
    *values.select_nth_unstable_by(middle, f64::total_cmp).1
}

/// The variants take turns, in rotating order, and are compared within a round.
fn compare(
    variants: usize,
    rounds: usize,
    mut time: impl FnMut(usize) -> Result<f64>,
) -> Result<Row> {
    let mut times = vec![vec![0.0; variants]; rounds];
    for (round, times) in times.iter_mut().enumerate() {
        for variant in (0..variants).map(|position| (position + round) % variants) {
            times[variant] = time(variant)?;
        }
    }
    let ratio = |variant| median(times.iter().map(|round| round[variant] / round[0]));
    let milliseconds = median(times.iter().map(|round| round[0] * 1e3));
    Ok(Row { milliseconds, ratios: (0..variants).map(ratio).collect() })
}

fn run_time(bench: &Bench, kernel: &str) -> Result<Row> {
    let counts = kernel.split_whitespace().skip(2).take(2).map(str::parse);
    let [x, y] = counts.collect::<std::result::Result<Vec<u32>, _>>()?[..] else {
        return Err("the kernel does not say how to dispatch it".into());
    };
    let source = format!("{BINDINGS}{kernel}");
    let (mut pipelines, mut expected) = (Vec::new(), None);
    bench.take_output()?;
    for &(variant, name) in &bench.variants {
        let pipeline = bench.pipeline(variant, &source)?;
        bench.run(&pipeline, [x, y, 1])?;
        let output = bench.take_output()?;
        if output.iter().all(|&byte| byte == 0) || *expected.get_or_insert(output.clone()) != output
        {
            return Err(
                format!("the result of `{name}` is empty, or not that of unchecked code").into()
            );
        }
        pipelines.push(pipeline);
    }
    let mut z = 1;
    while z < MOST_LAYERS && bench.run(&pipelines[0], [x, y, z])? < SHORTEST_DISPATCH {
        z = MOST_LAYERS.min(z * 2);
    }
    let row =
        compare(pipelines.len(), RUN_ROUNDS, |variant| bench.run(&pipelines[variant], [x, y, z]))?;
    Ok(Row { milliseconds: row.milliseconds / f64::from(z), ..row })
}

/// From source text to a pipeline that has run one workgroup.
fn creation_time(bench: &Bench, kernel: &str) -> Result<Row> {
    let unclosed =
        kernel.trim_end().strip_suffix('}').ok_or("the kernel does not end in `main`")?;
    let mut serial = 1000;
    compare(bench.variants.len(), CREATION_ROUNDS, |variant| {
        // A driver may have a cache in memory too, so no two shaders are the same.
        serial += 1;
        let source = format!("{BINDINGS}{unclosed} if p.taps == {serial}u {{ dst[0] = 0.0; }} }}");
        let start = Instant::now();
        let pipeline = bench.pipeline(bench.variants[variant].0, &source)?;
        bench.run(&pipeline, [1; 3])?;
        Ok(start.elapsed().as_secs_f64())
    })
}

fn print_table(
    title: &str,
    bench: &Bench,
    kernels: &[(String, String)],
    measure: fn(&Bench, &str) -> Result<Row>,
) -> Result<()> {
    let columns = |cell: &dyn Fn(usize) -> String| -> String {
        (1..bench.variants.len()).map(|variant| format!("{:>12}", cell(variant))).collect()
    };
    println!(
        "{title:<16}unchecked, ms{}",
        columns(&|variant| bench.variants[variant].1.to_owned())
    );
    let mut rows = Vec::new();
    for (name, kernel) in kernels {
        let Row { milliseconds, ratios } =
            measure(bench, kernel).map_err(|error| format!("{name}: {error}"))?;
        println!(
            "{name:<16}{milliseconds:>13.3}{}",
            columns(&|variant| format!("{:.2}", ratios[variant]))
        );
        rows.push(ratios);
    }
    let column = |variant: usize| rows.iter().map(move |ratios| ratios[variant]);
    let mean = |variant| (column(variant).map(f64::ln).sum::<f64>() / rows.len() as f64).exp();
    let worst = |variant| column(variant).fold(0.0, f64::max);
    println!("{:<29}{}", "geometric mean", columns(&|variant| format!("{:.2}", mean(variant))));
    println!("{:<29}{}\n", "worst", columns(&|variant| format!("{:.2}", worst(variant))));
    Ok(())
}

fn main() -> Result<()> {
    device::disable_caches();
    // cargo passes `--bench`.
    let (options, names): (Vec<_>, Vec<_>) =
        std::env::args().skip(1).partition(|argument| argument.starts_with("--"));
    let has = |wanted| options.iter().any(|option| option == wanted);
    if has("--loops") {
        loops::print(&names);
        return Ok(());
    }
    let own = |&(name, kernel): &(&str, &str)| (name.to_owned(), kernel.to_owned());
    let read = |name: &String| match KERNELS.iter().find(|(known, _)| known == name) {
        Some(known) => Ok(own(known)),
        None => match std::fs::read_to_string(name) {
            Ok(kernel) => Ok((name.clone(), kernel)),
            Err(cause) => {
                Err(format!("`{name}` is no kernel of the benchmark, nor a file: {cause}"))
            }
        },
    };
    let mut kernels: Vec<_> = names.iter().map(read).collect::<std::result::Result<_, _>>()?;
    if kernels.is_empty() {
        kernels.extend(KERNELS.iter().map(own));
    }

    let bench = Bench::open()?;
    if !has("--creation") {
        print_table("run time", &bench, &kernels, run_time)?;
    }
    if !has("--run") {
        print_table("creation", &bench, &kernels, creation_time)?;
    }
    Ok(())
}
